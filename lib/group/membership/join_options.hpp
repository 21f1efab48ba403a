#pragma once

#include <functional>
#include <optional>

#include "stream/position.hpp"
#include "stream/selection.hpp"

namespace bark {

class GroupOffsets;

// How a member takes part in its group, in a directory or on a cluster.
struct JoinOptions {
  Selection selection;
  // Where to start if the group has no offset. The default is the beginning.
  std::optional<Position> from;
  std::optional<Position> to;                // is only checked against the partitions
  Tombstones tombstones = Tombstones::keep;  // whether `from` counts tombstones
  bool skip_missing = false;                 // whether `from` may be below a log's start
  bool follows = false;                      // otherwise it stops at the offsets seen at launch
  std::optional<Duration> timeout;           // after which an idle follower exits
  bool commits = true;
  // Called once the member owns a partition, before its offset is read. It must finish any chunk
  // that an interrupted pipe left there. If it is not set, a pending chunk is an error.
  std::function<void(GroupOffsets&, PartitionId)> on_claim;
  // Called at launch with the topic of each partition in which `from` has no effect.
  std::function<void(const std::string&)> on_ignored_from;

  // Resolves `from` for a partition that has no offset. Throws if the result is out of range.
  [[nodiscard]] Offset start_in(PartitionLog& log) const;
  // Calls on_ignored_from if `from` names this partition, or all.
  void report_ignored_from(const std::string& topic, PartitionId partition) const;
};

}  // namespace bark
