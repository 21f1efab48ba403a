#pragma once

#include <functional>

#include "maintain/compaction.hpp"
#include "maintain/erasure.hpp"
#include "maintain/retention.hpp"
#include "topic/topic.hpp"

// Runs maintenance on one partition, according to its topic's settings.
namespace bark {

enum class JobMode { apply, dry_run };

[[nodiscard]] CompactionOptions compaction_options_of(const Topic& topic);
[[nodiscard]] CompactionOptions compaction_options_of(const Settings& settings, Timestamp now);
CompactionResult compact(const Topic& topic, PartitionId id, const CompactionOptions& options,
                         JobMode mode);

void erase(const Topic& topic, PartitionId id, const ErasureTest& test, JobMode mode,
           Erasure& result);

void trim(const Topic& topic, PartitionId id, Offset start);

struct CleanupStep {
  Offset segment;
  std::int64_t bytes = 0;
  std::string_view action;  // keep, roll, drop, archive or compact
  std::string reason;
};

// Applies retention, archiving and compaction, and rebuilds bad summaries. It calls `report` after
// each step, or in a dry run with the plan for each segment.
void clean_up(Topic topic, PartitionId id, JobMode mode,
              const std::function<void(CleanupStep)>& report);

// Call this once, after cleaning or trimming the topic's partitions.
void warn_unless_archive_is_owned(const Topic& topic);

}  // namespace bark
