#include "group/offsets/lag.hpp"

#include <algorithm>

namespace bark {

PartitionLag measure_lag(PartitionLog& log, const GroupPosition& position) {
  return despite_retention(log, [&] {
    const OffsetRange bounds = log.bounds();
    const Offset committed = position.committed.value_or(bounds.begin);
    const OffsetRange unread{std::max(committed, bounds.begin), bounds.end};
    std::int64_t lost = unread.begin - committed;
    for (const OffsetRange range : log.lost_within(unread)) lost += range.end - range.begin;
    return PartitionLag{.topic = log.topic(),
                        .partition = log.id(),
                        .position = position,
                        .end = bounds.end,
                        .lag = unread.empty() ? 0 : log.count(unread).records,
                        .lost = lost};
  });
}

}  // namespace bark
