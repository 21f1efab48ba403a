#include "group/membership/quota.hpp"

#include "support/checks.hpp"

namespace bark {
namespace {

// Each member wants all of the topics, which have one partition each.
std::vector<std::size_t> quotas_for(int member_count, int topic_count) {
  std::vector<WantedPartition> wanted;
  Subscriptions all;
  for (int topic = 0; topic < topic_count; ++topic) {
    wanted.push_back({std::to_string(topic), 0});
    all[std::to_string(topic)] = {0};
  }
  std::vector<Member> members(member_count, {.subscriptions = all});
  for (int rank = 0; rank < member_count; ++rank) members[rank].name = format("{:03}", rank);
  std::vector<std::size_t> quotas;
  quotas.reserve(members.size());
  for (const Member& member : members) {
    quotas.push_back(divide_partitions(wanted, members, member.name).at(0).quota);
  }
  return quotas;
}

}  // namespace

TEST_CASE("quotas cover every partition evenly, and a new member raises no quota") {
  for (int partitions = 1; partitions <= 13; ++partitions) {
    for (int members = 1; members <= 14; ++members) {
      const std::vector<std::size_t> before = quotas_for(members, partitions);
      const std::vector<std::size_t> after = quotas_for(members + 1, partitions);
      std::size_t sum = 0;
      for (int rank = 0; rank < members; ++rank) {
        sum += before[rank];
        CHECK(after[rank] <= before[rank]);
      }
      CHECK(sum == partitions);
      CHECK(before.front() - before.back() <= 1);
    }
  }
}

TEST_CASE("a partition is shared only among the members that subscribe to it") {
  const std::vector<WantedPartition> wanted{{"t", 0}, {"t", 1}};
  const std::vector<Member> members{{"a", 1, {{"t", {1}}}}, {"b", 2, {{"t", {0, 1}}}}};
  const std::vector<Pool> pools = divide_partitions(wanted, members, "b");
  REQUIRE(pools.size() == 2);
  for (const Pool& pool : pools) CHECK(pool.quota == (pool.partitions.at(0) == 0 ? 1 : 0));
}

}  // namespace bark
