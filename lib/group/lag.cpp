#include "group/lag.hpp"

#include <algorithm>

namespace bark {

PartitionLag measure_lag(PartitionLog& log, const GroupPosition& position) {
  while (true) {
    const OffsetRange bounds = log.bounds();
    const Offset committed = position.committed.value_or(bounds.begin);
    const OffsetRange unread{std::max(committed, bounds.begin), bounds.end};
    try {
      return {.topic = log.topic(),
              .partition = log.id(),
              .position = position,
              .end = bounds.end,
              .lag = unread.empty() ? 0 : log.count(unread).records,
              .lost = unread.begin - committed};
    } catch (const Error& error) {
      if (error.fault() != Fault::not_found) throw;
      log.refresh();
      if (log.bounds().begin == bounds.begin) throw;  // or else retention overtook the count
    }
  }
}

}  // namespace bark
