#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "kafka/client.hpp"

namespace bark {

// Asks a cluster about its topics, and creates them. It has connections of its own, since a broker
// answers each connection in order and a request would wait behind a fetch. Use from one thread.
class Cluster {
 public:
  using TopicSettings = std::map<std::string, std::string, std::less<>>;

  struct Partitions {
    PartitionId count = 0;         // 0 if there is no such topic
    std::vector<PartitionId> led;  // those that have a leader
  };

  explicit Cluster(ClusterConfig config) : client_(std::move(config), {}) {}

  [[nodiscard]] const ClusterConfig& config() const { return client_.config(); }
  [[nodiscard]] const Context& context() const { return config().context(); }
  // Empty if the cluster has none.
  [[nodiscard]] std::string id();

  // Sorted.
  [[nodiscard]] std::vector<std::string> topic_names();
  [[nodiscard]] Partitions partitions(const std::string& topic);
  // With the cluster's own number of replicas. Nothing is wrong if it is there already. Returns
  // once it shows, with its number of partitions.
  PartitionId create_topic(const std::string& topic, PartitionId count,
                           const TopicSettings& settings);
  // The same for partitions that are added.
  PartitionId grow_topic(const std::string& topic, PartitionId count);
  // All that are in force, or none if the cluster will not say.
  [[nodiscard]] TopicSettings topic_settings(const std::string& topic);

  // What can be read of each partition: an open transaction holds the end back.
  [[nodiscard]] std::vector<OffsetRange> bounds(const std::string& topic,
                                                std::span<const PartitionId> partitions);
  // The lowest offset whose record is at or after `time`, which is above 0.
  [[nodiscard]] std::optional<Offset> offset_at(const std::string& topic, PartitionId partition,
                                                Timestamp time);

 private:
  template <class Send>
  [[nodiscard]] Owned<rd_kafka_event_t> administer(rd_kafka_admin_op_t operation, int timeout_ms,
                                                   Send send);
  PartitionId await_partitions(std::string_view task, const std::string& topic, PartitionId least);

  Client client_;
  std::int32_t answering_broker_ = -1;
};

// The ErrorKind::not_found for a topic that was there before.
[[nodiscard]] Error deleted_from_cluster(std::string_view topic, std::string_view cluster);

// What the partitions' leaders say to `question`: a time, RD_KAFKA_OFFSET_BEGINNING or _END.
[[nodiscard]] std::vector<Offset> list_offsets(Client& client, const std::string& topic,
                                               std::span<const PartitionId> partitions,
                                               std::int64_t question);

}  // namespace bark
