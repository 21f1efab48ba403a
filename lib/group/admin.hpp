#pragma once

#include <optional>
#include <vector>

#include "group/offsets/group.hpp"
#include "stream/position.hpp"

// Resets and deletes groups. Except in a dry run, both throw while the group has live members
// (ErrorKind::busy) or a pending chunk.
namespace bark {

struct ResetOptions {
  Position to;
  std::vector<PartitionId> partitions;  // empty means all
  bool dry_run = false;
};

struct OffsetChange {
  PartitionId partition = 0;
  std::optional<Offset> from;  // nullopt if there was no offset, or it was unreadable
  Offset to;
  // How many records are skipped (or, if negative, will be read again), and the lag afterwards.
  // These are nullopt if damage prevents counting.
  std::optional<std::int64_t> records;
  std::optional<std::int64_t> lag;
};

// Creates the group if necessary, and replaces unreadable offsets.
[[nodiscard]] std::vector<OffsetChange> reset_group(const Group& group, const Topic& topic,
                                                    const ResetOptions& options);

enum class IfPending { refuse, discard };

void delete_group(const Group& group, IfPending if_pending);
// Only the members that read this topic must be gone.
void delete_group_topic(const Group& group, const Topic& topic, IfPending if_pending);

// Removes every group's offsets in a deleted topic; any that a crash leaves behind are harmless. It
// finishes chunks that are pending from the topic, and drops those pending for it.
void forget_topic(const LogDirectory& directory, const std::string& topic_id);

}  // namespace bark
