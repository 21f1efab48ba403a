#pragma once

#include <optional>
#include <vector>

#include "group/offsets/group.hpp"
#include "stream/position.hpp"

// Changing a group from outside. Unless it is a dry run, each throws ErrorKind::busy while the
// group has live members, and refuses while `pipe` has a chunk pending.
namespace bark {

struct ResetOptions {
  Position to;
  std::vector<PartitionId> partitions;  // none stands for all
  bool dry_run = false;
};

struct OffsetChange {
  PartitionId partition = 0;
  std::optional<Offset> from;  // nothing if there was none, or it was unreadable
  Offset to;
  // Real records that are passed over, or if negative, are to be read again; and the lag
  // afterwards. Nothing where damage keeps them from being counted.
  std::optional<std::int64_t> records;
  std::optional<std::int64_t> lag;
};

// Makes the group if need be, and replaces offsets that are unreadable.
[[nodiscard]] std::vector<OffsetChange> reset_group(const Group& group, const Topic& topic,
                                                    const ResetOptions& options);

enum class IfPending { refuse, discard };

void delete_group(const Group& group, IfPending if_pending);

// Removes every group's offsets in a topic that was deleted. Any that a crash leaves are ignored.
// A chunk that is pending from the topic is finished first, and one that is pending for it dropped.
void forget_topic(const LogDirectory& directory, const std::string& topic_id);

}  // namespace bark
