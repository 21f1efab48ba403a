#include "group/offsets/broker_groups.hpp"

#include "base/quote.hpp"
#include "base/suggest.hpp"
#include "fs/folder.hpp"
#include "topic/name.hpp"

namespace bark {

BrokerGroups::BrokerGroups(const LogDirectory& directory) : source_(directory, ReadLevel::written) {
  const std::string topic(offsets_topic_name);
  for (const PartitionId id : source_.partitions(topic)) {
    BrokerLog log(source_.paths(topic, id), ReadLevel::written, nullptr, AtOpenTransaction::skip);
    read_broker_commits(log, groups_);
  }
  for (const auto& [group, commits] : groups_) {
    for (const auto& [partition, commit] : commits) readers_[partition.first].insert(group);
  }
}

std::set<std::string> BrokerGroups::readers_of(const std::string& topic) const {
  const auto found = readers_.find(topic);
  return found != readers_.end() ? found->second : std::set<std::string>();
}

std::vector<std::string> BrokerGroups::names() const {
  std::vector<std::string> names;
  names.reserve(groups_.size());
  for (const auto& [name, commits] : groups_) names.push_back(name);
  return names;
}

std::vector<PartitionLag> BrokerGroups::describe(const std::string& group,
                                                 const std::optional<std::string>& topic,
                                                 LagDetail detail) {
  const auto found = groups_.find(group);
  if (found == groups_.end()) {
    fail(ErrorCode::unknown_group, "no group {} in {}{}", quote(group), source_.name(),
         did_you_mean(group, names()));
  }
  std::vector<PartitionLag> lags;
  for (const auto& [partition, commit] : found->second) {
    const auto& [name, id] = partition;
    if (!is_valid_name(name) || name != topic.value_or(name)) continue;
    const BrokerPartitionPaths paths = source_.paths(name, id);
    if (!exists(paths.folder.path())) continue;  // The partition is on another broker.
    BrokerLog log(paths, ReadLevel::written, nullptr);
    lags.push_back(measure_lag(log, {commit.offset, commit.time}, detail));
  }
  return lags;
}

}  // namespace bark
