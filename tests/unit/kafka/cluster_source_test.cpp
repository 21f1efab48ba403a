#include "kafka/cluster_source.hpp"

#include "jobs/read/waiter.hpp"
#include "support/checks.hpp"
#include "support/random.hpp"
#include "unit/kafka/mock_cluster.hpp"

namespace bark {
namespace {

// Partition 0 of a topic with `count` numbered records.
struct MockReading {
  explicit MockReading(std::int64_t count, const std::vector<std::string>& settings = {}) {
    cluster.create("t", 1);
    cluster.move_leader("t", 0, 1);
    cluster.append("t", numbered_records(0, count));
    source = open_cluster_source(cluster.config(settings));
    REQUIRE(source->partitions("t").size() == 1);
    log = source->open("t", 0);
  }

  [[nodiscard]] std::vector<OwnedRecord> all() const { return records_of(*log, log->bounds()); }

  MockCluster cluster{2};
  std::unique_ptr<Source> source;
  std::unique_ptr<PartitionLog> log;
};

}  // namespace

TEST_CASE("a cluster's log ends where it did when it was opened, until it is refreshed") {
  MockReading reading(5);
  reading.cluster.append("t", numbered_records(5, 5));
  CHECK(reading.all() == numbered_records(0, 5));
  reading.log->refresh();
  CHECK(reading.all() == numbered_records(0, 10));
}

TEST_CASE("any ranges of a cluster's log can be read in any order") {
  MockReading reading(0);
  for (int batch = 0; batch < 5; ++batch) {
    reading.cluster.append("t", numbered_records(std::int64_t{batch} * 700, 700));
  }
  reading.log->refresh();
  Random random;
  for (int round = 0; round < 30; ++round) {
    const std::int64_t first = random.between(0, 3499);
    const std::int64_t count = random.between(1, std::min<std::int64_t>(1500, 3500 - first));
    CAPTURE(first);
    REQUIRE(records_of(*reading.log, {{first}, {first + count}}) == numbered_records(first, count));
  }
}

TEST_CASE("reading the same offsets again, or after a seek, needs no fetch") {
  MockReading reading(20);
  const std::unique_ptr<RecordCursor> cursor = reading.log->open({0});
  REQUIRE(cursor->next({10}).size() == 10);
  reading.cluster.fail_next(Request::fetch, {RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED});
  cursor->seek({7});
  CHECK(cursor->next({20}).size() == 13);
  CHECK(reading.all() == numbered_records(0, 20));
}

TEST_CASE("a reader survives broken connections and a leader that moves") {
  MockReading reading(100);
  reading.cluster.fail_next(Request::fetch, {RD_KAFKA_RESP_ERR__TRANSPORT});
  reading.cluster.fail_next(Request::list_offsets, {RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE});
  reading.cluster.move_leader("t", 0, 2);
  reading.log->refresh();
  CHECK(reading.all() == numbered_records(0, 100));
}

TEST_CASE(
    "a stale leader epoch and a broker's failed disk are retried, in look-ups and in fetches") {
  for (const KafkaCode code :
       {RD_KAFKA_RESP_ERR_FENCED_LEADER_EPOCH, RD_KAFKA_RESP_ERR_UNKNOWN_LEADER_EPOCH,
        RD_KAFKA_RESP_ERR_KAFKA_STORAGE_ERROR}) {
    CAPTURE(code);
    MockReading reading(3);
    // More often than librdkafka retries by itself.
    reading.cluster.fail_next(Request::list_offsets, std::vector(4, code));
    reading.log->refresh();
    reading.cluster.fail_next(Request::fetch, {code});
    CHECK(reading.all() == numbered_records(0, 3));
  }
}

TEST_CASE("a default that this librdkafka does not know is skipped, and a user's setting is not") {
  MockCluster cluster;
  Client client(cluster.config(), {.defaults = {{"future.setting", "1"}, {"retries", "7"}}});
  CHECK(client.number("retries") == 7);
  check_fails(ErrorKind::usage, "future.setting",
              [&] { Client(cluster.config({"future.setting=1"}), {}); });
}

TEST_CASE("a fetch that is refused is an error, and never the end of the log") {
  MockReading reading(3);
  reading.cluster.fail_next(Request::fetch, {RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED});
  check_fails(ErrorKind::failure, "cannot read partition 0 of 't'",
              [&] { std::ignore = reading.all(); });
}

TEST_CASE("a reader that retention has overtaken is told the valid range") {
  MockReading reading(3);
  const OwnedRecord large{{}, {1}, "k", std::string(900'000, 'x')};
  reading.cluster.append("t", std::vector(8, large));
  check_fails(ErrorKind::not_found, "is gone; the valid range is",
              [&] { std::ignore = reading.all(); });
}

TEST_CASE("a cluster that goes silent is an error within socket.timeout.ms") {
  MockReading reading(3, {"socket.timeout.ms=1100"});
  reading.cluster.take_down(1);
  reading.cluster.take_down(2);
  check_fails(ErrorKind::failure, "within 1s100ms", [&] { reading.log->refresh(); });
}

TEST_CASE("a follower is woken for new records, and gets each once") {
  MockReading reading(2);
  reading.source->watch(*reading.log, 7);
  std::vector<OwnedRecord> seen = reading.all();
  for (std::int64_t count = 3; count < 6; ++count) {
    reading.cluster.append("t", numbered_records(count - 1, 1));
    while (std::ssize(seen) < count) {
      if (Waiter(reading.source->context()).wait(*reading.source).tokens.empty()) continue;
      reading.log->refresh();
      const OffsetRange added{{std::ssize(seen)}, reading.log->bounds().end};
      for (const OwnedRecord& record : records_of(*reading.log, added)) seen.push_back(record);
    }
  }
  CHECK(seen == numbered_records(0, 5));
}

TEST_CASE("a missing librdkafka is an error that names the package") {
  check_fails(ErrorKind::failure, "install librdkafka1",
              [] { std::ignore = load_rdkafka("librdkafka-is-missing.so"); });
}

}  // namespace bark
