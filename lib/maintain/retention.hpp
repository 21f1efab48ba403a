#pragma once

#include "maintain/maintenance.hpp"
#include "maintain/retention_plan.hpp"

// Retention drops a partition's oldest segments, and moves others to the archive.
namespace bark {

// Carries out plan_retention(), and calls `done` after each step. Closed segments are handled
// first, because dropping them needs no free disk space.
void apply_retention(Maintenance& job, const RetentionPolicy& policy,
                     const std::function<void(const RetentionDecision&)>& done);

// Advances the partition's first offset to `start`, which must not be past the end.
void trim_partition(Maintenance& job, Offset start);

}  // namespace bark
