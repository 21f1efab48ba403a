#include "unit/kafka/mock_cluster.hpp"

#include <dlfcn.h>
#include <librdkafka/rdkafka_mock.h>

#include "kafka/cluster_sink.hpp"
#include "kafka/cluster_source.hpp"
#include "support/checks.hpp"

// NOLINTNEXTLINE(bugprone-macro-parentheses): it pastes a name
#define BARK_MOCK(name) mock_function<decltype(&rd_kafka_mock_##name)>("rd_kafka_mock_" #name)

namespace bark {
namespace {

template <class Function>
Function mock_function(const char* name) {
  static void* const library = dlopen("librdkafka.so.1", RTLD_LAZY);
  return reinterpret_cast<Function>(dlsym(library, name));
}

Owned<rd_kafka_t> quiet_client() {
  rd_kafka_conf_t* conf = rdkafka().conf_new();
  rdkafka().conf_set(conf, "log_level", "0", nullptr, 0);
  return Owned<rd_kafka_t>(rdkafka().create(RD_KAFKA_PRODUCER, conf, nullptr, 0));
}

}  // namespace

MockCluster::MockCluster(int brokers)
    : host_(quiet_client()), cluster_(BARK_MOCK(cluster_new)(host_.get(), brokers)) {}

MockCluster::~MockCluster() { BARK_MOCK(cluster_destroy)(cluster_); }

ClusterConfig MockCluster::config(const std::vector<std::string>& settings) {
  ClusterConfig config(BARK_MOCK(cluster_bootstraps)(cluster_), context);
  config.add_setting("retry.backoff.ms=5");
  config.add_setting("topic.metadata.refresh.fast.interval.ms=10");
  for (const std::string& setting : settings) config.add_setting(setting);
  return config;
}

void MockCluster::create(const char* topic, int partitions) {
  BARK_MOCK(topic_create)(cluster_, topic, partitions, 1);
}

void MockCluster::answer_for_topic(const char* topic, KafkaCode code) {
  // A broker lists no partitions beside such an error. The mock would, and that crashes
  // librdkafka 2.8.
  create(topic, 0);
  BARK_MOCK(topic_set_error)(cluster_, topic, code);
}

void MockCluster::fail_next(Request request, const std::vector<KafkaCode>& codes) {
  const auto push = BARK_MOCK(push_request_errors_array);
  push(cluster_, static_cast<std::int16_t>(request), codes.size(), codes.data());
}

void MockCluster::delay_next(Request request, Duration delay) {
  const auto push = BARK_MOCK(broker_push_request_error_rtts);
  push(cluster_, 1, static_cast<std::int16_t>(request), 1, RD_KAFKA_RESP_ERR_NO_ERROR,
       static_cast<int>(delay.count()));
}

void MockCluster::move_leader(const char* topic, PartitionId partition, int broker) {
  BARK_MOCK(partition_set_leader)(cluster_, topic, partition, broker);
}

void MockCluster::take_down(int broker) { BARK_MOCK(broker_set_down)(cluster_, broker); }

void MockCluster::append(const char* topic, const std::vector<OwnedRecord>& records,
                         PartitionId partition) {
  const auto sink = open_cluster_sink(config(), topic, {.partition = partition});
  REQUIRE_FALSE(sink->add(views_of(records)));
  sink->sync();
}

std::vector<OwnedRecord> MockCluster::read(const char* topic, PartitionId partition) {
  const std::unique_ptr<Source> source = open_cluster_source(config());
  REQUIRE(std::ssize(source->partitions(topic)) > partition);
  const std::unique_ptr<PartitionLog> log = source->open(topic, partition);
  return records_of(*log, log->bounds());
}

std::vector<OwnedRecord> numbered_records(std::int64_t first, std::int64_t count) {
  std::vector<OwnedRecord> records;
  for (std::int64_t number = first; number < first + count; ++number) {
    records.push_back({{number}, {1000 + number}, std::nullopt, std::to_string(number)});
  }
  return records;
}

std::vector<Record> views_of(const std::vector<OwnedRecord>& records) {
  std::vector<Record> views;
  views.reserve(records.size());
  for (const OwnedRecord& record : records) views.push_back(record.view());
  return views;
}

}  // namespace bark
