#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "stream/position.hpp"
#include "stream/selection.hpp"

namespace bark {

class GroupOffsets;

// What a member asks of its group, in a directory or on a cluster.
struct JoinOptions {
  Selection selection;
  // Where the group has no offset yet. Otherwise it starts at the beginning.
  std::optional<Position> from;
  Tombstones tombstones = Tombstones::keep;  // whether `from` counts them
  bool skip_missing = false;                 // whether `from` may lie below a log's start
  bool follows = false;                      // or else it stops at the ends as they are now
  std::optional<Duration> timeout;           // after which one who follows gives up
  bool commits = true;
  // Called on becoming a partition's owner, before its offset is read. It must finish any chunk
  // that is pending there. Without it, such a chunk is a reason to refuse.
  std::function<void(GroupOffsets&, PartitionId)> on_claim;
  // Called at launch with the topic of each partition in which `from` has no effect.
  std::function<void(const std::string&)> on_ignored_from;

  // The partitions that are there at launch. Throws if `from` does not fit them, or if a topic is
  // missing and the member does not follow.
  [[nodiscard]] std::vector<PartitionName> partitions_at_launch(Source& source) const;
  // Where one of those starts if the group has no offset in it. Throws if that is out of range.
  [[nodiscard]] Offset start_in(PartitionLog& log) const;
  // For one of those in which the group has an offset.
  void report_ignored_from(const std::string& topic, PartitionId partition) const;
};

}  // namespace bark
