#pragma once

#include <optional>
#include <string>

#include "partition/partition_log.hpp"

namespace bark {

// A group's committed offset and owner in one partition.
struct GroupPosition {
  std::optional<Offset> committed;
  std::optional<Timestamp> last_commit;
  std::optional<int> owner;  // a PID, for display only
};

struct PartitionLag {
  std::string topic;
  PartitionId partition = 0;
  GroupPosition position;
  Offset end;
  std::int64_t lag = 0;   // unread records; all records, if nothing is committed
  std::int64_t lost = 0;  // unread offsets lost to retention, a mirror's gap or repair
};

// Read the position before the log's bounds, so that it is not ahead of them. May refresh the log.
[[nodiscard]] PartitionLag measure_lag(PartitionLog& log, const GroupPosition& position);

}  // namespace bark
