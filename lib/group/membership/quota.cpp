#include "group/membership/quota.hpp"

#include <map>

namespace bark {

std::vector<Pool> divide_partitions(std::span<const WantedPartition> wanted,
                                    std::span<const Member> members, const std::string& own_name) {
  std::map<std::vector<const Member*>, Pool> by_rivals;
  std::vector<const Member*> rivals;
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    rivals.clear();
    for (const Member& member : members) {
      if (member.name != own_name && member.wants(wanted[index].topic_id, wanted[index].id)) {
        rivals.push_back(&member);
      }
    }
    by_rivals[rivals].partitions.push_back(index);
  }
  std::vector<Pool> pools;
  for (auto& [others, pool] : by_rivals) {
    for (const Member* other : others) {
      pool.members += other->name;
      pool.seniors += other->name < own_name ? 1 : 0;
    }
    pool.sharers = others.size() + 1;
    const std::size_t size = pool.partitions.size();
    pool.quota = size / pool.sharers + (pool.seniors < size % pool.sharers ? 1 : 0);
    pools.push_back(std::move(pool));
  }
  return pools;
}

}  // namespace bark
