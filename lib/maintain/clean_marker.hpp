#pragma once

#include "maintain/compaction_plan.hpp"

// The file `compacted`, which says that compaction has left no obsolete record in a partition, so
// that the next one need not read the log while nothing changes. It is a cache. It holds a checksum
// of every segment's offsets, size, counts and times, and so stops applying after any append,
// rewrite, trim or repair, also by a program that does not know of it.
namespace bark {

// After the rewrites that `survey` called for. Saves nothing if there are records from its limit
// on, or if the disk is full.
void save_clean_marker(const Maintenance& job, const CompactionPlan& plan);

// A survey in which every record is kept, made from the summaries. Nothing unless the note applies,
// no tombstone is due to go, and the lag holds no record back.
[[nodiscard]] std::optional<CompactionPlan> plan_from_clean_marker(
    StoredLog& log, const CompactionOptions& options);

}  // namespace bark
