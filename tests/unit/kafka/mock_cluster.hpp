#pragma once

#include <string>
#include <vector>

#include "kafka/client.hpp"
#include "support/sample_records.hpp"
#include "support/scratch.hpp"

struct rd_kafka_mock_cluster_s;

namespace bark {

// Kafka's API keys.
enum class Request : std::int16_t { produce = 0, fetch = 1, list_offsets = 2, commit = 8 };

// librdkafka's mock cluster, on loopback. It keeps only the last few megabytes of a
// partition, and has no requests to create or describe a topic.
class MockCluster : public TestContext {
 public:
  explicit MockCluster(int brokers = 1);
  MockCluster(const MockCluster&) = delete;
  MockCluster& operator=(const MockCluster&) = delete;
  ~MockCluster();

  [[nodiscard]] ClusterConfig config(const std::vector<std::string>& settings = {});

  void create(const char* topic, int partitions);
  // Makes metadata for the topic return `code`. By default the mock creates any topic on request.
  void answer_for_topic(const char* topic, KafkaCode code);
  // The next requests of this kind fail, one with each code.
  void fail_next(Request request, const std::vector<KafkaCode>& codes);
  // The next request of this kind takes effect, but its response is delayed.
  void delay_next(Request request, Duration delay);
  void move_leader(const char* topic, PartitionId partition, int broker);
  void take_down(int broker);

  void append(const char* topic, const std::vector<OwnedRecord>& records,
              PartitionId partition = 0);
  [[nodiscard]] std::vector<OwnedRecord> read(const char* topic, PartitionId partition = 0);

 private:
  Owned<rd_kafka_t> host_;
  rd_kafka_mock_cluster_s* cluster_;
};

// Records whose offsets, times and values count up from `first`.
[[nodiscard]] std::vector<OwnedRecord> numbered_records(std::int64_t first, std::int64_t count);
[[nodiscard]] std::vector<Record> views_of(const std::vector<OwnedRecord>& records);

}  // namespace bark
