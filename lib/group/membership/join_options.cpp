#include "group/membership/join_options.hpp"

namespace bark {

std::vector<PartitionName> JoinOptions::partitions_at_launch(Source& source) const {
  const IfMissing if_missing = follows ? IfMissing::ignore : IfMissing::fail;
  std::vector<PartitionName> chosen = selection.partitions_in(source, if_missing);
  if (!from) return chosen;
  const std::vector<PartitionName> all =
      selection.partitions.empty() ? chosen
                                   : Selection{selection.topics}.partitions_in(source, if_missing);
  from->check_against(chosen, all);
  return chosen;
}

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
