#pragma once

#include <vector>

#include "maintain/compaction.hpp"
#include "partition/stored_log.hpp"

// The read-only half of compaction: what goes, and which segments become one.
namespace bark {

struct PlannedSegment {
  OffsetRange range;
  std::int64_t bytes = 0;
  TimeSpan times;
  std::int64_t records = 0;  // from the log start on
  std::int64_t trimmed = 0;  // records below it
  std::int64_t young = 0;    // records from the limit on
  std::int64_t kept = 0;
  std::int64_t batches = 0;
  std::int64_t joinable = 0;  // batches that could be joined to the one before
  bool needs_horizon = false;

  // Whether it is worth a rewrite for its own sake.
  [[nodiscard]] bool changes() const;
};

struct CompactionPlan {
  std::vector<PlannedSegment> segments;  // an empty active one is left out
  Survivors survivors;
  Offset limit;  // records from here on are too young, or came later
  // When the first of the tombstones that stay may go, or an earlier time.
  Timestamp next_horizon = Timestamp::max();
};

// Reads all of the log, once or more. `on_batch` sees each batch once.
[[nodiscard]] CompactionPlan plan_compaction(StoredLog& log, const CompactionOptions& options,
                                             const std::function<void(BatchView)>& on_batch);

// The runs of closed segments that are each to be rewritten as one, oldest first.
[[nodiscard]] std::vector<std::span<const PlannedSegment>> plan_rewrites(
    std::span<const PlannedSegment> segments, const CompactionOptions& options);

}  // namespace bark
