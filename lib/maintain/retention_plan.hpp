#pragma once

#include <optional>
#include <string>
#include <vector>

#include "partition/state.hpp"

// The read-only half of retention decides which segments to drop or archive. It takes no lock.
namespace bark {

// An unset limit means unlimited.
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
  // Past these, segments are archived. If unset, each is archived as soon as it is closed.
  std::optional<RetentionLimits> local;
};

enum class RetentionAction { keep, roll, drop, archive };

struct RetentionDecision {
  OffsetRange range;
  std::int64_t bytes = 0;
  bool is_active = false;  // then it must be closed before it can be dropped or archived
  RetentionAction action = RetentionAction::keep;
  std::string reason;
};

// Returns a decision for each segment, oldest first. Segments to drop come before those to archive.
// None is to be archived if this log may not write to the archive.
[[nodiscard]] std::vector<RetentionDecision> plan_retention(const PartitionPaths& paths,
                                                            const RetentionPolicy& policy);

}  // namespace bark
