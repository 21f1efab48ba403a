#pragma once

#include <span>
#include <string>
#include <vector>

#include "group/membership/roster.hpp"

namespace bark {

struct WantedPartition {
  std::string topic_id;  // empty once the topic was deleted, so that no other member wants it
  PartitionId id = 0;
};

// The partitions, of any topics, that exactly the same members subscribe to.
struct Pool {
  std::vector<std::size_t> partitions;  // indexes into `wanted`
  std::string members;                  // the other members' names, joined, to detect a change
  std::size_t quota = 0;                // how many of the partitions this member should own
  std::size_t member_count = 1;         // including this member
  std::size_t rank = 0;                 // how many of the members joined before this one
};

// Divides each pool evenly, and gives the remainder to the oldest members. So a new member raises
// no quota and a member that leaves lowers none, and only the partitions that must move do.
[[nodiscard]] std::vector<Pool> divide_partitions(std::span<const WantedPartition> wanted,
                                                  std::span<const Member> members,
                                                  const std::string& own_name);

}  // namespace bark
