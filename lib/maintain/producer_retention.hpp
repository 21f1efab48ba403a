#pragma once

#include <deque>

#include "maintain/retention_plan.hpp"
#include "partition/segment_chain.hpp"

namespace bark {

// The retention that a writer applies to one partition each time it closes a segment. It remembers
// the closed segments, so that a roll costs the same however many there are. It never waits for a
// lock or touches the archive. `reporter` must outlive it.
class ProducerRetention {
 public:
  explicit ProducerRetention(PartitionPaths paths) : paths_(std::move(paths)) {}
  ProducerRetention(PartitionPaths paths, Reporter&) : paths_(std::move(paths)) {}  // OLD

  // `active` is the segment that the writer has just begun. Drops enough for the partition to stay
  // within the limit and one segment until the next roll. False if another job is at work, so that
  // it is worth trying again.
  [[nodiscard]] bool after_roll(Offset active, const RetentionLimits& limits);

 private:
  struct ClosedSegment {
    OffsetRange range;
    std::int64_t bytes = 0;  // 0 unless has_sizes_
  };

  void update(const PartitionState& state, Offset active, const RetentionLimits& limits);
  void list(const PartitionState& state, Offset active);
  [[nodiscard]] bool follow_until(Offset active);
  void add(OffsetRange range);
  [[nodiscard]] std::size_t count_expired(const PartitionState& state,
                                          const RetentionLimits& limits);

  PartitionPaths paths_;
  std::deque<ClosedSegment> closed_;  // oldest first
  std::int64_t closed_bytes_ = 0;
  Offset closed_end_;
  bool has_sizes_ = false;
  std::optional<std::int64_t> rewrites_;  // the state's, at the listing; nothing if one is due
  // A listing made without maintain.lock may be from the middle of a rewrite, and so is only good
  // for telling whether to take the lock.
  bool listed_under_lock_ = false;
};

}  // namespace bark
