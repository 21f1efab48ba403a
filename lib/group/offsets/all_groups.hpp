#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "group/offsets/broker_groups.hpp"
#include "group/offsets/group.hpp"

namespace bark {

// A group's progress in one topic. If its offsets are unreadable, only `name` is set.
struct GroupSummary {
  std::string name;
  std::vector<PartitionLag> partitions;
  // Totals over the partitions.
  std::optional<std::int64_t> lag;
  std::optional<std::int64_t> lost;
  std::optional<std::int64_t> owners;  // processes
  std::optional<Timestamp> last_commit;
};

// The groups of a Bark or broker directory. A damaged group gets a warning, and hides no other.
class AllGroups {
 public:
  explicit AllGroups(const LogDirectory& directory);

  // The groups that read the topic, sorted by name.
  [[nodiscard]] std::vector<GroupSummary> readers_of(const std::string& topic,
                                                     LagDetail detail = LagDetail::records);

 private:
  LogDirectory directory_;
  std::multimap<std::string, Group> groups_;  // by the id of each topic that the group has read
  std::optional<BrokerGroups> broker_groups_;
};

// The groups of a Bark or broker directory that have offsets, sorted.
[[nodiscard]] std::vector<std::string> group_names_in(const LogDirectory& directory);

}  // namespace bark
