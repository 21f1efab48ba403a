#pragma once

#include <optional>
#include <string>
#include <vector>

#include "maintain/maintenance.hpp"

// Dropping the oldest records of one partition, and choosing segments for the archive.
namespace bark {

// Nothing stands for unlimited.
struct RetentionLimits {
  std::optional<Duration> age;
  std::optional<std::int64_t> bytes;

  [[nodiscard]] bool is_unlimited() const { return !age && !bytes; }
};

struct RetentionPolicy {
  Timestamp now;
  RetentionLimits total;  // past these, segments are dropped
  Duration segment_age = Duration::max();
  Path archive_dir;  // empty if there is none
  // Past these, segments are archived. Without them, each is as soon as it is closed.
  std::optional<RetentionLimits> local;
};

enum class SegmentFate { keep, roll, drop, archive };

struct SegmentVerdict {
  OffsetRange range;
  std::int64_t bytes = 0;
  bool is_active = false;  // then it must be closed before it can be dropped or archived
  SegmentFate fate = SegmentFate::keep;
  std::string reason;
};

// One for each segment, oldest first. It takes no lock and writes nothing.
[[nodiscard]] std::vector<SegmentVerdict> judge_segments(const PartitionPlace& place,
                                                         const RetentionPolicy& policy);

// Carries that out, and tells `done` of each step. Closed segments go first, which takes no room on
// the disk.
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
