#include "group/membership/quota.hpp"

#include <map>

namespace bark {

std::vector<Pool> divide_partitions(std::span<const WantedPartition> wanted,
                                    std::span<const Member> members, const std::string& own_name) {
  std::map<std::vector<const Member*>, Pool> by_subscribers;
  std::vector<const Member*> subscribers;
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    subscribers.clear();
    for (const Member& member : members) {
      if (member.name != own_name && member.wants(wanted[index].topic_id, wanted[index].id)) {
        subscribers.push_back(&member);
      }
    }
    by_subscribers[subscribers].partitions.push_back(index);
  }
  std::vector<Pool> pools;
  for (auto& [others, pool] : by_subscribers) {
    for (const Member* other : others) {
      pool.members += other->name;
      pool.rank += other->name < own_name ? 1 : 0;
    }
    pool.member_count = others.size() + 1;
    const std::size_t size = pool.partitions.size();
    pool.quota = size / pool.member_count + (pool.rank < size % pool.member_count ? 1 : 0);
    pools.push_back(std::move(pool));
  }
  return pools;
}

}  // namespace bark
