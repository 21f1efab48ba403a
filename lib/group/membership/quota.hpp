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

// Partitions, of any topics, that the same members want.
struct Pool {
  std::vector<std::size_t> partitions;  // places among the wanted ones
  std::string members;                  // changes whenever one of them does
  std::size_t quota = 0;                // how many of them are ours to hold
  std::size_t sharers = 1;              // how many members want them, ourselves included
  std::size_t seniors = 0;              // how many of those are senior to us
};

// Each pool is divided evenly, and the senior members get what is over. So a newcomer raises
// nobody's quota and a leaver lowers nobody's: only the partitions that must move do.
[[nodiscard]] std::vector<Pool> divide_partitions(std::span<const WantedPartition> wanted,
                                                  std::span<const Member> members,
                                                  const std::string& own_name);

}  // namespace bark
