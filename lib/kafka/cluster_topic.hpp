#pragma once

#include <optional>
#include <string>

#include "append/sink.hpp"
#include "kafka/cluster.hpp"

namespace bark {

// What a producer knows of one topic on a cluster. It checks records against the topic's settings,
// so that a refusal can name its line. `cluster` must outlive it.
class ClusterTopic {
 public:
  // Creates the topic if the options allow.
  ClusterTopic(Cluster& cluster, std::string name, const SinkOptions& options);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::optional<PartitionId> fixed_partition() const { return fixed_partition_; }
  [[nodiscard]] SinkTopic sink_topic() const;
  [[nodiscard]] PartitionId partitions() const { return partitions_; }
  [[nodiscard]] std::size_t batch_limit() const { return batch_limit_; }

  // Asks the cluster every ten seconds, and returns whether the topic has gained partitions.
  bool refresh_if_due();
  [[nodiscard]] std::optional<Refusal> check(const Record& record, std::size_t index = 0) const;
  // A broker's retention uses record timestamps, and a dead letter keeps its original one.
  void warn_if_expired(const Record& record);

 private:
  static constexpr Duration refresh_interval{10'000};

  [[nodiscard]] PartitionId find_or_create(const SinkOptions& options);
  [[nodiscard]] std::size_t look_up_batch_limit();
  [[nodiscard]] Timestamp retention_horizon();

  Cluster& cluster_;
  std::string name_;
  std::optional<PartitionId> fixed_partition_;
  PartitionId partitions_;
  Cluster::TopicSettings settings_;
  bool needs_keys_;
  std::size_t batch_limit_;
  Clock::time_point next_refresh_ = Clock::now() + refresh_interval;
  Timestamp expired_before_ = retention_horizon();  // 0 after its one warning
};

}  // namespace bark
