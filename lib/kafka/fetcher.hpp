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

// Why a partition's records stopped coming.
struct FetchFault {
  KafkaCode code;
  std::string detail;
};

// The stream of one partition's records from librdkafka, which fetches on a thread of its own.
class Fetcher {
 public:
  struct Order {
    Duration wait;  // if nothing has come yet
    Offset end;     // the stream stops once it has got this far
    HeaderUse headers = HeaderUse::needed;
  };

  // `bell` is an eventfd that is written when something has come.
  Fetcher(Client& client, rd_kafka_topic_t& topic, PartitionName name, int bell);
  Fetcher(const Fetcher&) = delete;
  Fetcher& operator=(const Fetcher&) = delete;
  ~Fetcher() { stop(); }

  // Has the stream go on at `offset`. It costs nothing if it is there already.
  void move_to(Offset offset);
  void stop();
  [[nodiscard]] bool has_news() const;

  // Replaces the content of `into` with all that has come, which may be nothing. A fault stops the
  // stream; `into` then has what came before it.
  [[nodiscard]] std::optional<FetchFault> collect(Fetched& into, const Order& order);

 private:
  struct Errand;

  void take(const rd_kafka_message_t& message, Errand& errand);
  [[nodiscard]] bool read_headers(const rd_kafka_message_t& message, Record& record);
  void wake_leader();

  const Rdkafka& api_ = rdkafka();
  Client& client_;
  rd_kafka_topic_t& topic_;
  PartitionName name_;
  int bell_;
  std::int64_t full_messages_;
  std::size_t full_bytes_;
  Owned<rd_kafka_queue_t> queue_;  // null while stopped
  Offset next_;
  std::int64_t last_stride_ = 0;  // how many offsets the last collect() covered
  std::optional<FetchFault> fault_;
  HeadersBuilder headers_;
};

enum class FetchPace {
  // One fetch at a time, when asked. None is then left waiting at a partition's end, where it
  // would hold up those of other partitions.
  on_demand,
  standing,  // a fetch is always waiting at the broker, so new records come at once
};

// A consumer with no group, and a Fetcher for each partition that it has been asked for.
class FetchPool {
 public:
  // The fetches of `partitions` partitions share one budget of memory.
  FetchPool(const ClusterConfig& config, FetchPace pace, std::size_t partitions);
  FetchPool(const FetchPool&) = delete;
  FetchPool& operator=(const FetchPool&) = delete;
  ~FetchPool();

  [[nodiscard]] Client& client() { return client_; }
  // It lasts as long as the pool.
  [[nodiscard]] Fetcher& fetcher(const PartitionName& name);

  // For poll(2): readable if a fetcher has had news since silence_bell().
  [[nodiscard]] int bell() const { return bell_; }
  void silence_bell() const;

 private:
  struct KnownTopic {
    Owned<rd_kafka_topic_t> handle;
    PartitionId partitions = 0;
    std::map<PartitionId, Fetcher> fetchers;
  };

  Client client_;
  int bell_;
  std::map<std::string, KnownTopic> topics_;
};

}  // namespace bark
