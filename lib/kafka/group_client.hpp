#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "kafka/client.hpp"

namespace bark {

using PartitionKey = std::pair<std::string, PartitionId>;
using GroupPlaces = std::map<PartitionKey, Offset>;

// Speaks to a group's coordinator. It fetches nothing: the library is told that it has no
// partitions, whichever the group gives us. To destroy it is to leave the group.
class GroupClient {
 public:
  // What the group has decided. Until it is accepted, the group waits for us.
  struct Verdict {
    // Our partitions, or nothing if all of them are recalled.
    std::optional<std::set<PartitionKey>> assigned;
  };

  GroupClient(const ClusterConfig& config, std::string group);
  GroupClient(const GroupClient&) = delete;
  GroupClient& operator=(const GroupClient&) = delete;
  ~GroupClient();

  [[nodiscard]] const std::string& name() const { return group_; }

  // Joins the group, or changes the topics.
  void subscribe(const std::set<std::string>& topics);
  // It does not wait.
  [[nodiscard]] std::optional<Verdict> poll();
  void accept();

  // Those of the partitions that have an offset. While the group rebalances, this may wait for it.
  [[nodiscard]] GroupPlaces committed(const std::set<PartitionKey>& partitions);
  // False if the group has gone on without us.
  [[nodiscard]] bool commit(const GroupPlaces& places);

 private:
  std::string group_;
  Client client_;
  Owned<rd_kafka_queue_t> events_;
  bool has_joined_ = false;
  std::optional<KafkaCode> unanswered_;  // the kind of the verdict that is not yet accepted
};

}  // namespace bark
