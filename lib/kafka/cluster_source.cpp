#include "kafka/cluster_source.hpp"

#include <algorithm>

#include "base/time.hpp"
#include "kafka/cluster_log.hpp"
#include "topic/name.hpp"

namespace bark {
namespace {

class ClusterSource final : public Source {
 public:
  ClusterSource(const ClusterConfig& config, HeaderUse headers) : reading_(config, headers) {}

  [[nodiscard]] std::string name() const override { return reading_.cluster.config().name(); }
  [[nodiscard]] Reporter* reporter() const override {
    return &reading_.cluster.config().reporter();
  }
  std::vector<std::string> topic_names() override { return reading_.cluster.topic_names(); }

  std::vector<PartitionId> partitions(const std::string& topic) override {
    const Cluster::Partitions found = reading_.cluster.partitions(topic);
    unopened_[topic] = {.led = found.led};
    return partition_ids(found.count);
  }

  std::unique_ptr<PartitionLog> open(const std::string& topic, PartitionId id) override {
    return std::make_unique<ClusterLog>(reading_, PartitionName{topic, id}, bounds_of(topic, id));
  }

  void watch(const PartitionLog& log, std::size_t token) override {
    reading_.logs.at(&log).second = token;
  }

  Changes wait(Clock::time_point deadline, const Output* output) override {
    FetchPool& pool = reading_.pool(FetchPace::standing);
    pool.client().poll();
    pool.silence_bell();
    Changes changes = news();
    if (changes.tokens.empty() && sleep_until(deadline, output, pool.bell())) changes = news();
    return changes;
  }

 private:
  // One request gives the bounds of all of a topic's partitions, as they stood at one moment.
  struct Unopened {
    std::vector<PartitionId> led;  // still to be asked about
    std::map<PartitionId, OffsetRange> bounds;
    Clock::time_point asked;
  };

  OffsetRange bounds_of(const std::string& topic, PartitionId id) {
    constexpr Duration shelf_life{250};
    Unopened& unopened = unopened_[topic];
    if (const std::vector<PartitionId> led = std::exchange(unopened.led, {}); !led.empty()) {
      const std::vector<OffsetRange> bounds = reading_.cluster.bounds(topic, led);
      for (std::size_t at = 0; at < led.size(); ++at) unopened.bounds[led[at]] = bounds[at];
      unopened.asked = Clock::now();
    }
    const auto known = unopened.bounds.extract(id);
    if (known && Clock::now() < unopened.asked + shelf_life) return known.mapped();
    return reading_.cluster.bounds(topic, {&id, 1}).front();
  }

  Changes news() {
    Changes changes;
    for (const auto& [key, entry] : reading_.logs) {
      const auto& [log, token] = entry;
      if (token && log->follow()) changes.tokens.push_back(*token);
    }
    std::ranges::sort(changes.tokens);
    return changes;
  }

  ClusterReading reading_;
  std::map<std::string, Unopened> unopened_;
};

}  // namespace

std::unique_ptr<Source> open_cluster_source(const ClusterConfig& config, HeaderUse headers) {
  return std::make_unique<ClusterSource>(config, headers);
}

}  // namespace bark
