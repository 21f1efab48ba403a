#pragma once

#include <optional>
#include <string>
#include <vector>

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

// Those of `groups` that read the topic. Damage to one is a warning, and hides no other.
[[nodiscard]] std::vector<GroupSummary> summarize_groups(const std::vector<Group>& groups,
                                                         const Topic& topic);

}  // namespace bark
