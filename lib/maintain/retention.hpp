#pragma once

#include "maintain/maintenance.hpp"
#include "maintain/retention_plan.hpp"

// Dropping the oldest records of one partition, and moving others to the archive.
namespace bark {

// Carries out what judge_segments() says, and tells `done` of each step. Closed segments go first,
// which takes no room on the disk.
void apply_retention(Maintenance& job, const RetentionPolicy& policy,
                     const std::function<void(const RetentionDecision&)>& done);

// Makes `start`, which is at most the end, the partition's first offset, unless it starts later.
void trim_partition(Maintenance& job, Offset start);

}  // namespace bark
