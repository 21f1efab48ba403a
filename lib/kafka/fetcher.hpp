#pragma once

#include <map>
#include <optional>
#include <string>

#include "kafka/client.hpp"
#include "kafka/cluster_source.hpp"
#include "record/record_store.hpp"
#include "topic/name.hpp"

namespace bark {

// Copies of all the records that a consumer gets from a range of offsets.
struct Fetched {
  OffsetRange range;
  RecordStore store;
};

struct FetchError {
  KafkaCode code;
  std::string detail;
};

// The stream of one partition's records from librdkafka, which fetches on a thread of its own.
class Fetcher {
 public:
  struct Request {
    Duration wait;  // for the first record, if the queue is empty
    Offset end;     // the stream stops once it has reached this offset
    HeaderUse headers = HeaderUse::needed;
  };

  // librdkafka writes to the eventfd `event` when the partition's queue stops being empty.
  Fetcher(Client& client, rd_kafka_topic_t& topic, PartitionName name, int event);
  Fetcher(const Fetcher&) = delete;
  Fetcher& operator=(const Fetcher&) = delete;
  ~Fetcher() { stop(); }

  // Starts the stream at `offset`, unless it is running and there already.
  void move_to(Offset offset);
  void stop();
  [[nodiscard]] bool has_queued() const;

  // Replaces the content of `into` with the queued records, if any. An error stops the stream, and
  // `into` then has the records before the error.
  [[nodiscard]] std::optional<FetchError> collect(Fetched& into, const Request& request);

 private:
  struct CollectState;

  void on_message(const rd_kafka_message_t& message, CollectState& state);
  [[nodiscard]] bool read_headers(const rd_kafka_message_t& message, Record& record);
  void wake_leader();

  const Rdkafka& api_ = rdkafka();
  Client& client_;
  rd_kafka_topic_t& topic_;
  PartitionName name_;
  int event_;
  std::int64_t full_messages_;  // librdkafka stops fetching when the queue reaches either limit
  std::size_t full_bytes_;
  Owned<rd_kafka_queue_t> queue_;  // null while stopped
  Offset next_;
  std::int64_t last_stride_ = 0;  // how many offsets the last collect() covered
  std::optional<FetchError> error_;
  HeadersBuilder headers_;
};

enum class FetchMode {
  // Fetches only when asked. No fetch then waits at a partition's end, where it would delay the
  // fetches of other partitions.
  on_demand,
  long_poll,  // keeps a fetch waiting at the broker, so that new records come at once
};

// A consumer without a group, and a Fetcher for each partition that it reads.
class FetchPool {
 public:
  // The fetches of `partitions` partitions share one budget of memory.
  FetchPool(const ClusterConfig& config, FetchMode mode, std::size_t partitions);
  FetchPool(const FetchPool&) = delete;
  FetchPool& operator=(const FetchPool&) = delete;
  ~FetchPool();

  [[nodiscard]] Client& client() { return client_; }
  // The fetcher lasts as long as the pool.
  [[nodiscard]] Fetcher& fetcher(const PartitionName& name);

  // An eventfd that is readable if a fetcher's queue has stopped being empty since clear_event().
  [[nodiscard]] int event() const { return event_; }
  void clear_event() const;

 private:
  struct KnownTopic {
    Owned<rd_kafka_topic_t> handle;
    PartitionId partitions = 0;
    std::map<PartitionId, Fetcher> fetchers;
  };

  Client client_;
  int event_;
  std::map<std::string, KnownTopic> topics_;
};

}  // namespace bark
