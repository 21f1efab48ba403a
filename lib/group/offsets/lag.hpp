#pragma once

#include <optional>
#include <string>

#include "partition/partition_log.hpp"

namespace bark {

// Where a group stands in one partition.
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
  std::int64_t lag = 0;   // real records still to read: all of them, if nothing is committed
  std::int64_t lost = 0;  // unread offsets that retention took, a mirror skipped or repair gave up
};

// The position should be older than the log's bounds. It may refresh the log.
[[nodiscard]] PartitionLag measure_lag(PartitionLog& log, const GroupPosition& position);

}  // namespace bark
