#include "kafka/cluster_sink.hpp"

#include "append/partitioner.hpp"
#include "support/checks.hpp"
#include "unit/kafka/mock_cluster.hpp"

namespace bark {

TEST_CASE("null, empty and binary fields and repeated headers survive a cluster in each codec") {
  HeadersBuilder headers;
  headers.add("h", "1");
  headers.add("h", "");
  headers.add("null", std::nullopt);
  headers.add("", std::string_view("\0\xff", 2));
  const std::vector<OwnedRecord> records{
      {{0}, {5}, std::nullopt, std::nullopt},
      {{1}, {1}, "", ""},
      {{2}, {4102444800000}, "k", std::nullopt, std::string(headers.headers().encoded())},
      {{3}, {-1}, std::string("\0\xff", 2), std::string(2'000'000, '\0')}};
  MockCluster cluster;
  for (const std::string_view codec : codec_names) {
    CAPTURE(codec);
    const std::string topic(codec);
    cluster.create(topic.c_str(), 1);
    const auto sink = open_cluster_sink(cluster.config(), topic, {.codec = parse_codec(codec)});
    REQUIRE_FALSE(sink->add(views_of(records)));
    sink->sync();
    CHECK(cluster.read(topic.c_str()) == records);
  }
}

TEST_CASE("a timestamp of 0 becomes 1 with one warning, and not the present") {
  MockCluster cluster;
  cluster.create("t", 1);
  cluster.append("t", {{{0}, {0}, "a", "1"}, {{1}, {0}, "b", "2"}});
  CHECK(cluster.read("t") == std::vector<OwnedRecord>{{{0}, {1}, "a", "1"}, {{1}, {1}, "b", "2"}});
  CHECK(cluster.reporter.warnings.size() == 1);
}

TEST_CASE("receipts come in input order, and keys go where a directory would put them") {
  MockCluster cluster(3);
  cluster.create("t", 7);
  std::vector<OwnedRecord> records = numbered_records(0, 200);
  for (OwnedRecord& record : records) record.key = record.value;
  const auto sink = open_cluster_sink(cluster.config(), "t", {.receipts = true});
  REQUIRE_FALSE(sink->add(views_of(records)));
  sink->sync();
  const std::vector<Receipt> receipts = sink->take_receipts();
  REQUIRE(receipts.size() == records.size());
  std::vector<std::vector<OwnedRecord>> stored(7);
  for (PartitionId id = 0; id < 7; ++id) stored[id] = cluster.read("t", id);
  for (std::size_t index = 0; index < records.size(); ++index) {
    const auto [partition, offset] = receipts[index];
    CHECK(partition == partition_of_key(std::to_string(index), 7));
    CHECK(stored.at(partition).at(offset.value).value == records[index].value);
  }
}

TEST_CASE("retriable errors neither lose, repeat nor reorder a record") {
  MockCluster cluster;
  cluster.create("t", 1);
  const auto sink =
      open_cluster_sink(cluster.config({"max.in.flight=1"}), "t", {.batch_bytes = 500});
  cluster.fail_next(Request::produce,
                    {RD_KAFKA_RESP_ERR_NOT_ENOUGH_REPLICAS, RD_KAFKA_RESP_ERR_NO_ERROR,
                     RD_KAFKA_RESP_ERR__TRANSPORT, RD_KAFKA_RESP_ERR_NOT_LEADER_FOR_PARTITION});
  const std::vector<OwnedRecord> records = numbered_records(0, 300);
  REQUIRE_FALSE(sink->add(views_of(records)));
  sink->sync();
  CHECK(sink->stored() == 300);
  CHECK(cluster.read("t") == records);
}

TEST_CASE("a batch that the broker refuses fails the sync, and leaves no hole") {
  MockCluster cluster;
  cluster.create("t", 1);
  const auto sink =
      open_cluster_sink(cluster.config({"max.in.flight=1"}), "t", {.batch_bytes = 500});
  cluster.fail_next(Request::produce,
                    {RD_KAFKA_RESP_ERR_NO_ERROR, RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE});
  check_fails(ErrorKind::failure, "too large", [&] {
    std::ignore = sink->add(views_of(numbered_records(0, 300)));
    sink->sync();
  });
  sink->sync();
  CHECK(sink->stored() > 0);
  CHECK(sink->stored() < 300);
  CHECK(cluster.read("t") == numbered_records(0, sink->stored()));
}

TEST_CASE("a record that was sent and never answered has an unknown outcome") {
  MockCluster cluster;
  cluster.create("t", 1);
  const auto sink = open_cluster_sink(cluster.config({"message.timeout.ms=1500"}), "t", {});
  REQUIRE_FALSE(sink->add(views_of(numbered_records(0, 1))));
  sink->sync();
  cluster.delay_next(Request::produce, Duration(60'000));
  check_fails(ErrorKind::failure, "outcome unknown for 2 records", [&] {
    std::ignore = sink->add(views_of(numbered_records(1, 2)));
    sink->sync();
  });
  CHECK(sink->stored() == 1);
}

TEST_CASE("a partition that the topic lacks is refused, for the sink or for one record") {
  MockCluster cluster;
  cluster.create("t", 2);
  check_fails(ErrorKind::not_found, "partition 2",
              [&] { std::ignore = open_cluster_sink(cluster.config(), "t", {.partition = 2}); });
  const auto sink = open_cluster_sink(cluster.config(), "t", {});
  const std::vector<Record> records{{.timestamp = {1}, .value = "a", .partition = 1},
                                    {.timestamp = {1}, .value = "b", .partition = 2}};
  CHECK(sink->add(records).value_or(Refusal{}).index == 1);
  sink->sync();
  CHECK(sink->stored() == 1);
}

TEST_CASE("a topic that is missing or forbidden is named") {
  MockCluster cluster;
  cluster.create("orders", 1);
  cluster.answer_for_topic("oders", RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART);
  cluster.answer_for_topic("secret", RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED);
  const auto open = [&](const char* topic) {
    std::ignore = open_cluster_sink(cluster.config(), topic, {.create_partitions = std::nullopt});
  };
  check_fails(ErrorKind::not_found, "did you mean 'orders'?", [&] { open("oders"); });
  check_fails(ErrorKind::failure, "authorization failed", [&] { open("secret"); });
}

}  // namespace bark
