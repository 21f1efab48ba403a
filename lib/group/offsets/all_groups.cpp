#include "group/offsets/all_groups.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace bark {
namespace {

GroupSummary summary_of_lags(const std::string& name, std::vector<PartitionLag> rows) {
  const std::int64_t lag = total_lag(rows);
  std::int64_t lost = 0;
  std::set<int> owners;
  std::optional<Timestamp> last_commit;
  for (const PartitionLag& row : rows) {
    lost += row.lost;
    if (row.position.owner) owners.insert(*row.position.owner);
    last_commit = std::max(last_commit, row.position.last_commit);
  }
  return {name, std::move(rows), lag, lost, std::ssize(owners), last_commit};
}

}  // namespace

AllGroups::AllGroups(const LogDirectory& directory) : directory_(directory) {
  for (const Group& group : Group::all_in(directory)) {
    try {
      for (const Path& folder : group.topic_folders()) groups_.emplace(folder.name(), group);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::failure) throw;
      directory.reporter().warn(error.message());
    }
  }
  try {
    if (directory.kind() == DirectoryKind::foreign) broker_groups_.emplace(directory);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::damaged) throw;
    directory.reporter().warn(error.message());
  }
}

std::vector<GroupSummary> AllGroups::readers_of(const std::string& topic, LagDetail detail) {
  std::vector<GroupSummary> summaries;
  const auto add = [&](const std::string& name, const auto& describe) {
    try {
      std::vector<PartitionLag> rows = describe();
      if (!rows.empty()) summaries.push_back(summary_of_lags(name, std::move(rows)));
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::damaged) throw;
      directory_.reporter().warn(error.message());
      summaries.push_back({name});
    }
  };
  if (broker_groups_) {
    for (const std::string& name : broker_groups_->readers_of(topic)) {
      add(name, [&] { return broker_groups_->describe(name, topic, detail); });
    }
  } else if (const auto found = groups_.empty() ? std::nullopt : Topic::find(directory_, topic)) {
    for (auto [entry, end] = groups_.equal_range(found->id()); entry != end; ++entry) {
      const Group& group = entry->second;
      add(group.name(), [&] { return group.describe(*found, detail); });
    }
  }
  return summaries;
}

std::vector<std::string> group_names_in(const LogDirectory& directory) {
  return directory.kind() == DirectoryKind::foreign ? BrokerGroups(directory).names()
                                                    : Group::names_in(directory);
}

}  // namespace bark
