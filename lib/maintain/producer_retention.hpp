#pragma once

#include <deque>

#include "maintain/retention_plan.hpp"
#include "partition/segment_chain.hpp"

namespace bark {

// The retention that a writer applies to a partition after each roll. It caches the list of closed
// segments, so that a roll's cost does not depend on their number. It never waits for a lock or
// touches the archive.
class ProducerRetention {
 public:
  explicit ProducerRetention(PartitionPaths paths) : paths_(std::move(paths)) {}

  // Drops enough segments to keep the partition within the limit plus one segment until the next
  // roll. `active` is the new segment. Returns false if maintain.lock was busy, so retry later.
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
  std::optional<std::int64_t> rewrites_;  // as of the listing; nullopt forces a new listing
  // A listing made without maintain.lock may catch a rewrite halfway. It can only decide whether to
  // take the lock.
  bool listed_under_lock_ = false;
};

}  // namespace bark
