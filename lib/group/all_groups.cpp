#include "group/all_groups.hpp"

#include "group/broker_groups.hpp"
#include "group/group.hpp"

namespace bark {

std::map<std::string, std::vector<PartitionLag>> describe_all_groups(
    const LogDirectory& directory, const std::optional<std::string>& topic) {
  std::map<std::string, std::vector<PartitionLag>> groups;
  const auto despite_damage = [&](const auto& work) {
    try {
      work();
    } catch (const Error& error) {
      if (error.fault() != Fault::damaged && error.fault() != Fault::not_found) throw;
      if (error.fault() == Fault::damaged) directory.reporter().warn(error.what());
    }
  };
  if (directory.kind() == DirectoryKind::foreign) {
    despite_damage([&] {
      BrokerGroups broker(directory);
      for (const std::string& name : broker.names()) {
        despite_damage([&] { groups[name] = broker.describe(name, topic); });
      }
    });
  } else {
    for (const Group& group : Group::all_in(directory)) {
      despite_damage([&] {
        groups[group.name()] =
            topic ? group.describe(Topic::open(directory, *topic)) : group.describe();
      });
    }
  }
  std::erase_if(groups, [](const auto& group) { return group.second.empty(); });
  return groups;
}

}  // namespace bark
