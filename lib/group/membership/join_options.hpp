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
  std::optional<Position>
      from;  // the start where the group has no offset; by default the beginning
  Tombstones tombstones = Tombstones::keep;  // whether `from` counts tombstones
  bool skip_missing = false;                 // whether `from` may be below a log's start
  bool follows = false;                      // otherwise the member stops at the ends at launch
  std::optional<Duration> timeout;           // after which an idle follower exits
  bool commits = true;
  // Called once the member owns a partition, before its offset is read. It must finish any pending
  // chunk there. If it is not set, a pending chunk is an error.
  std::function<void(GroupOffsets&, PartitionId)> on_claim;
  // Called at launch with the topic of each partition in which `from` has no effect.
  std::function<void(const std::string&)> on_ignored_from;

  // Resolves `from` for a partition that has no offset. Throws if the result is out of range.
  [[nodiscard]] Offset start_in(PartitionLog& log) const;
  // Calls on_ignored_from if `from` applies to this partition.
  void report_ignored_from(const std::string& topic, PartitionId partition) const;
};

}  // namespace bark
