#include "kafka/cluster_sink.hpp"
#include "support/checks.hpp"
#include "unit/kafka/mock_cluster.hpp"

namespace bark {

TEST_CASE("with one partition's broker down, a cluster's stored prefix ends at its first record") {
  MockCluster cluster(2);
  cluster.create("t", 2);
  cluster.move_leader("t", 0, 1);
  cluster.move_leader("t", 1, 2);
  const auto sink = open_cluster_sink(cluster.config({"message.timeout.ms=1500"}), "t", {});
  const auto to = [](PartitionId id) {
    return Record{.timestamp = {1}, .value = "x", .partition = id};
  };
  REQUIRE_FALSE(sink->add(std::vector{to(0), to(1)}));
  sink->sync();
  CHECK(sink->stored_prefix() == 2);
  cluster.take_down(2);
  check_fails(ErrorKind::failure, "append to 't'", [&] {
    std::ignore = sink->add(std::vector{to(0), to(1), to(0), to(0)});
    sink->sync();
  });
  CHECK(sink->stored() == 5);
  CHECK(sink->stored_prefix() == 3);
}

}  // namespace bark
