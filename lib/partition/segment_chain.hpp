#pragma once

#include <optional>
#include <vector>

#include "partition/log_end.hpp"
#include "partition/state.hpp"
#include "segment/segment.hpp"

namespace bark {

struct SegmentName {
  Path folder;  // the partition's, or its archive's
  Offset base;
};

[[nodiscard]] inline bool has_archived_segments(const PartitionState& state) {
  return state.log_start < state.local_start;
}
[[nodiscard]] Error archive_unreachable(const PartitionPaths& paths, const PartitionState& state,
                                        Offset offset);

// Whether the first member of a merge has been replaced by the file that covers them all.
[[nodiscard]] bool merge_is_committed(const PartitionPaths& paths, OffsetRange merge);

// The segments that make up the log from `from` on, oldest first: without those wholly below that
// or the log start, and without the leftovers of a merge. Throws if the archive is needed and
// cannot be reached.
[[nodiscard]] std::vector<SegmentName> list_live_segments(const PartitionPaths& paths,
                                                          const PartitionState& state,
                                                          Offset from = {});

// Leads a reader from segment to segment, while maintenance may be replacing or removing them.
// `place` and `tail` must outlive it.
class SegmentChain {
 public:
  SegmentChain(const PartitionPaths& paths, const LogEnd& log_end, PartitionState state)
      : paths_(paths), log_end_(log_end), state_(std::move(state)) {}

  // The segment that should hold `offset`, which is where the one before ended, or nothing if the
  // log now starts after it. If it proves to end too soon, ask again: after a few looks, that
  // throws for a hole.
  [[nodiscard]] std::optional<Segment> next(Offset offset);
  // The totals of the segment that follows the last one, if it is closed and they are at hand.
  [[nodiscard]] std::optional<SegmentTotals> peek(Offset offset) const;

  [[nodiscard]] const PartitionState& state() const { return state_; }
  void reload_state() { state_ = load_state(paths_); }

 private:
  [[nodiscard]] const Path& folder_of(Offset base) const;
  [[nodiscard]] std::optional<Segment> open(const Path& folder, Offset base) const;
  [[nodiscard]] std::optional<Segment> open_without_listing(Offset offset, bool is_successor) const;

  const PartitionPaths& paths_;
  const LogEnd& log_end_;
  PartitionState state_;
  std::optional<Offset> last_offset_;
  int attempts_ = 0;  // for that offset
};

}  // namespace bark
