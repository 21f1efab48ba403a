#pragma once

#include <optional>
#include <vector>

#include "fs/file.hpp"
#include "segment/progress.hpp"

namespace bark {

// What is known of a segment that may still grow.
struct ActiveExtent {
  FileId file;
  SegmentProgress progress;
  std::int64_t trusted_rows = 0;  // later rows may tell of data that a power cut took
};

// A closed segment as its summary tells of it.
struct SegmentTotals {
  Path file;
  Offset base;
  SegmentPoint end;
  Timestamp modified;
};

// In four system calls, where a Segment takes seven, for those who go through thousands. Nothing
// unless the file is there and its summary reaches its end.
[[nodiscard]] std::optional<SegmentTotals> read_totals(const Path& folder, Offset base);

// One of our segments, open for reading, with its summary. Where the summary is missing, short or
// bad it scans, and throws if that meets damage. It stays as it is if its file is replaced.
class Segment {
 public:
  // Nothing if there is no such file. Unless `active` tells of this very file, it counts as closed.
  [[nodiscard]] static std::optional<Segment> open(const Path& folder, Offset base,
                                                   const ActiveExtent* active = nullptr);

  [[nodiscard]] Offset base() const { return base_; }
  [[nodiscard]] const File& file() const { return file_; }
  [[nodiscard]] const FileStatus& status() const { return status_; }
  [[nodiscard]] bool is_active() const { return active_.has_value(); }

  // Its totals.
  [[nodiscard]] const SegmentPoint& end() const;
  // A boundary at or before `offset`, and near it. Never scans.
  [[nodiscard]] SegmentPoint point_before(Offset offset) const;
  // Of the records below `offset`.
  [[nodiscard]] Tally tally_before(Offset offset) const;
  // Rows for all of it.
  [[nodiscard]] std::vector<SummaryRow> rows() const;

 private:
  Segment(File file, Offset base) : file_(std::move(file)), base_(base) {}
  [[nodiscard]] SegmentPoint find_end() const;

  File file_;
  Offset base_;
  FileStatus status_;
  std::optional<SegmentProgress> active_;
  std::optional<File> summary_;
  std::int64_t row_count_ = 0;
  mutable std::optional<SegmentPoint> end_;  // once it was asked for
};

}  // namespace bark
