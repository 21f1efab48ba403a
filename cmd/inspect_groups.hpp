#pragma once

#include <optional>
#include <string>
#include <vector>

#include "audit/topic_view.hpp"
#include "group/broker_groups.hpp"
#include "group/group.hpp"

namespace bark {

// A group's place in all of one topic. The numbers are missing if its offsets are unreadable.
struct GroupSummary {
  std::string name;
  std::optional<std::int64_t> lag;
  std::optional<std::int64_t> lost;
  std::optional<std::int64_t> owners;  // processes
  std::optional<Timestamp> last_commit;
};

// The groups of a directory of either kind. Damage to one is a warning, and hides no other.
class GroupSummaries {
 public:
  explicit GroupSummaries(const LogDirectory& directory);

  // Those that read the topic.
  [[nodiscard]] std::vector<GroupSummary> of(const TopicView& topic);

 private:
  std::vector<Group> ours_;
  std::optional<BrokerGroups> brokers_;
};

}  // namespace bark
