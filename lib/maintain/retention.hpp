#pragma once

#include "maintain/maintenance.hpp"
#include "maintain/retention_plan.hpp"

// Dropping the oldest records of one partition, and moving others to the archive.
namespace bark {

// Carries out what judge_segments() says, and tells `done` of each step. Closed segments go first,
// which takes no room on the disk.
void apply_retention(Maintenance& job, const RetentionPolicy& policy,
                     const std::function<void(const SegmentVerdict&)>& done);

// For a writer that has just closed a segment and begun the one at `active`. It drops enough for
// the partition to stay within the limit and one segment until the next roll. It never waits for a
// lock or touches the archive. False if another job is at work, so that it is worth trying again.
[[nodiscard]] bool retain_after_roll(const PartitionPlace& place, Offset active,
                                     const RetentionLimits& limits, Reporter& reporter);

// Makes `start`, which is at most the end, the partition's first offset, unless it starts later.
void trim_partition(Maintenance& job, Offset start);

}  // namespace bark
