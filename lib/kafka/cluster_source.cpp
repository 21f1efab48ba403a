#include "kafka/cluster_source.hpp"

#include <algorithm>

#include "base/time.hpp"
#include "kafka/cluster_log.hpp"
#include "topic/name.hpp"

namespace bark {
namespace {

class ClusterSource final : public Source {
 public:
  ClusterSource(const ClusterConfig& config, HeaderUse headers)
      : Source(config.context()), connections_(config, headers) {}

  [[nodiscard]] std::string name() const override { return connections_.cluster.config().name(); }
  std::vector<std::string> topic_names() override { return connections_.cluster.topic_names(); }

  std::vector<PartitionId> partitions(const std::string& topic) override {
    const Cluster::Partitions found = connections_.cluster.partitions(topic);
    unopened_[topic] = {found.led};
    return partition_ids(found.count);
  }

  std::unique_ptr<PartitionLog> open(const std::string& topic, PartitionId id) override {
    return std::make_unique<ClusterLog>(connections_, PartitionName{topic, id},
                                        bounds_of(topic, id));
  }

  void watch(const PartitionLog& log, std::size_t token) override {
    connections_.logs.at(&log).token = token;
  }

  // The eventfd is cleared before the queues are checked, so that no wake-up is lost.
  Wait prepare_wait() override {
    FetchPool& pool = connections_.pool(FetchMode::long_poll);
    pool.client().poll();
    pool.clear_event();
    const bool is_ready = std::ranges::any_of(connections_.logs, [](const auto& entry) {
      return entry.second.token && entry.second.log->follow();
    });
    return {.descriptor = pool.event(), .is_ready = is_ready};
  }

  Changes collect_changes(bool /*is_readable*/) override {
    Changes changes;
    for (const auto& [key, open] : connections_.logs) {
      if (open.token && open.log->follow()) changes.tokens.push_back(*open.token);
    }
    std::ranges::sort(changes.tokens);
    return changes;
  }

 private:
  // One request returns the bounds of all of a topic's partitions, as they stood at one moment.
  struct Unopened {
    std::vector<PartitionId> to_ask;  // the partitions whose bounds are not yet requested
    std::map<PartitionId, OffsetRange> bounds;
    Clock::time_point asked;
  };

  OffsetRange bounds_of(const std::string& topic, PartitionId id) {
    constexpr Duration max_age{250};
    Unopened& unopened = unopened_[topic];
    if (const std::vector<PartitionId> ids = std::exchange(unopened.to_ask, {}); !ids.empty()) {
      const std::vector<OffsetRange> bounds = connections_.cluster.bounds(topic, ids);
      for (std::size_t at = 0; at < ids.size(); ++at) unopened.bounds[ids[at]] = bounds[at];
      unopened.asked = Clock::now();
    }
    const auto known = unopened.bounds.extract(id);
    if (known && Clock::now() < unopened.asked + max_age) return known.mapped();
    return connections_.cluster.bounds(topic, {&id, 1}).front();
  }

  ClusterConnections connections_;
  std::map<std::string, Unopened> unopened_;
};

}  // namespace

std::unique_ptr<Source> open_cluster_source(const ClusterConfig& config, HeaderUse headers) {
  return std::make_unique<ClusterSource>(config, headers);
}

}  // namespace bark
