#pragma once

#include <optional>
#include <vector>

#include "segment/salvage.hpp"

namespace bark {

// One segment as the rest of its partition says it should be.
struct ExpectedSegment {
  Path folder;
  Offset base;
  SegmentEnd end;
  // Later rows of its summary may be in the making, or may have been torn by a power cut.
  std::int64_t final_rows = std::numeric_limits<std::int64_t>::max();
};

struct SegmentCheck {
  std::optional<FileStatus> file;  // nothing if it is missing, which also makes a bad span
  std::vector<BadSpan> damage;
  Offset end;
  std::int64_t records = 0;
  std::optional<std::int64_t> wrong_row;  // of the summary; looked for only if there is no damage
  bool is_perfect = false;  // it is sound, and its summary has all of its rows and no more

  [[nodiscard]] bool is_sound() const { return damage.empty() && !wrong_row; }
};

// As many as are of use. Each may hold a decompressed batch.
[[nodiscard]] std::size_t checking_threads();

// Reads all of the segment, on up to `threads` threads, and holds its summary against it.
[[nodiscard]] SegmentCheck check_segment(const ExpectedSegment& expected, std::size_t threads);

}  // namespace bark
