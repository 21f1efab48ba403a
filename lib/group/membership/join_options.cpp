#include "group/membership/join_options.hpp"

namespace bark {

Offset JoinOptions::start_in(PartitionLog& log) const {
  const OffsetRange bounds = log.bounds();
  if (!from) return bounds.begin;
  const Offset start = from->resolve(log, tombstones).value_or(bounds.begin);
  if (start > bounds.end || (start < bounds.begin && !skip_missing)) {
    throw log.out_of_range(start, bounds);
  }
  return start;
}

void JoinOptions::report_ignored_from(const std::string& topic, PartitionId partition) const {
  if (!from || !on_ignored_from) return;
  const auto* listed = std::get_if<Position::ByPartition>(&from->value());
  if (listed == nullptr || listed->contains(partition)) on_ignored_from(topic);
}

}  // namespace bark
