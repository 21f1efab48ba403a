#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "group/offsets/broker_groups.hpp"
#include "group/offsets/group.hpp"

namespace bark {

// A group's place in one topic. It has only a name if its offsets are unreadable.
struct GroupSummary {
  std::string name;
  std::vector<PartitionLag> partitions;
  // Over all of those.
  std::optional<std::int64_t> lag;
  std::optional<std::int64_t> lost;
  std::optional<std::int64_t> owners;  // processes
  std::optional<Timestamp> last_commit;
};

// The groups of a directory of either kind. Damage to one is a warning, and hides no other.
class AllGroups {
 public:
  explicit AllGroups(const LogDirectory& directory);

  // Sorted by name.
  [[nodiscard]] std::vector<GroupSummary> readers_of(const std::string& topic);

 private:
  LogDirectory directory_;
  std::multimap<std::string, Group> ours_;  // by the id of each topic that the group has read
  std::optional<BrokerGroups> brokers_;
};

}  // namespace bark
