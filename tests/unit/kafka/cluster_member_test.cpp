#include "kafka/cluster_member.hpp"

#include "base/limits.hpp"
#include "jobs/read/waiter.hpp"
#include "kafka/group_client.hpp"
#include "support/checks.hpp"
#include "unit/kafka/mock_cluster.hpp"

namespace bark {
namespace {

std::vector<Assignment> await_assignments(Membership& member) {
  for (;;) {
    if (Rebalance change = member.rebalance(); !change.assigned.empty()) return change.assigned;
    std::ignore = Waiter(member.context()).wait(member);
  }
}

}  // namespace

// This is one long test, since the mock takes three seconds to form a group.
TEST_CASE("a member of a cluster's group is done only when its commits have gone through") {
  MockCluster cluster;
  cluster.create("t", 1);
  cluster.append("t", numbered_records(0, 5));
  const JoinOptions options{.selection = {{"t"}}};
  const auto group_offset = [&] {
    JoinOptions read_only = options;
    read_only.commits = false;
    return await_assignments(*join_cluster_group(cluster.config(), "g", read_only)).at(0).from;
  };
  const std::unique_ptr<Membership> member = join_cluster_group(cluster.config(), "g", options);
  cluster.append("t", numbered_records(5, 2));
  const Assignment assignment = await_assignments(*member).at(0);
  CHECK(assignment.from == Offset{0});
  CHECK(assignment.until == Offset{5});
  const auto commit = [&](std::int64_t next) {
    member->commit(std::vector<Progress>{{assignment.id, {next}}});
  };

  cluster.fail_next(Request::commit, {RD_KAFKA_RESP_ERR_COORDINATOR_LOAD_IN_PROGRESS});
  commit(2);
  CHECK(group_offset() == Offset{2});

  cluster.fail_next(Request::commit, {RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED});
  check_fails(ErrorKind::failure, "cannot commit for group 'g'", [&] { commit(3); });

  cluster.fail_next(Request::commit, {RD_KAFKA_RESP_ERR_REBALANCE_IN_PROGRESS});
  commit(5);
  CHECK(cluster.reporter.warnings.size() == 1);
  CHECK(group_offset() == Offset{2});
  CHECK_FALSE(member->is_done());

  commit(5);
  member->release(assignment.id);
  CHECK(member->is_done());
}

TEST_CASE("a member of a cluster's group is done if retention removes all that it was to read") {
  MockCluster cluster;
  cluster.create("t", 1);
  cluster.append("t", numbered_records(0, 5));
  const std::unique_ptr<Membership> member =
      join_cluster_group(cluster.config(), "g", {.selection = Selection{{"t"}}});
  cluster.append("t", std::vector<OwnedRecord>(16, {.value = std::string(512 * kib, 'x')}));

  const Assignment assignment = await_assignments(*member).at(0);
  REQUIRE(assignment.from >= assignment.until);
  member->release(assignment.id);
  CHECK(member->is_done());
}

TEST_CASE("a member with nothing to read joins its group and commits, so that no offset expires") {
  MockCluster cluster;
  cluster.create("t", 1);
  cluster.append("t", numbered_records(0, 5));
  const JoinOptions options{.selection = Selection{{"t"}}};
  CHECK(GroupClient(cluster.config(), "g").commit({{{"t", 0}, {5}}}));

  const std::unique_ptr<Membership> member = join_cluster_group(cluster.config(), "g", options);
  REQUIRE_FALSE(member->is_done());
  cluster.fail_next(Request::commit, {RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED});
  check_fails(ErrorKind::failure, "cannot commit for group 'g'",
              [&] { await_assignments(*member); });
}

TEST_CASE("a start for a cluster's group may list partitions that are not chosen") {
  MockCluster cluster;
  cluster.create("t", 2);
  cluster.append("t", numbered_records(0, 5));
  const JoinOptions options{
      .selection = Selection{{"t"}, {0}}, .from = Position::parse("0=3,1=0", {}), .commits = false};
  CHECK(await_assignments(*join_cluster_group(cluster.config(), "g", options)).at(0).from ==
        Offset{3});
}

}  // namespace bark
