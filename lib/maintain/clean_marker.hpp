#pragma once

#include "maintain/compaction_plan.hpp"

// The file `compacted` marks a partition in which compaction left no obsolete record, so that the
// next compaction need not read the log. It is a cache. It holds a checksum of every segment's
// offsets, size, counts and times, so any append, rewrite, trim or repair invalidates it.
namespace bark {

// Call this after the plan's rewrites. It saves nothing if the log has records from the plan's
// limit on, or if the disk is full.
void save_clean_marker(const Maintenance& job, const CompactionPlan& plan);

// Builds a plan that keeps every record, from the summaries alone. Returns nullopt unless the
// marker is valid, no tombstone is due to be dropped, and the lag protects no record.
[[nodiscard]] std::optional<CompactionPlan> plan_from_clean_marker(
    StoredLog& log, const CompactionOptions& options);

}  // namespace bark
