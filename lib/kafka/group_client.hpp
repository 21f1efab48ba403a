#pragma once

#include <map>
#include <memory>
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
    enum class Kind { assign, revoke };
    Kind kind = Kind::assign;
    // An eager group revokes all of ours before it assigns any. A cooperative one names only those
    // that move.
    std::set<PartitionKey> partitions;
  };

  struct Committed {
    GroupPlaces places;
    std::set<PartitionKey> by_bark;  // as opposed to another kind of client
  };

  // Throws a usage error if `group` is empty. Kafka takes any other id.
  GroupClient(const ClusterConfig& config, std::string group);
  GroupClient(const GroupClient&) = delete;
  GroupClient& operator=(const GroupClient&) = delete;
  ~GroupClient();

  [[nodiscard]] const std::string& name() const { return group_; }

  // Joins the group, or changes the topics. If the other members use cooperative-sticky, so does
  // this one.
  void subscribe(const std::set<std::string>& topics);
  // It does not wait.
  [[nodiscard]] std::optional<Verdict> poll();
  void accept();
  [[nodiscard]] bool is_cooperative() const;

  // Those of the partitions that have an offset. While the group rebalances, this may wait for it.
  [[nodiscard]] Committed committed(const std::set<PartitionKey>& partitions);
  // False if the group has gone on without us.
  [[nodiscard]] bool commit(const GroupPlaces& places);

 private:
  void connect(const ClusterConfig& config);
  void leave();
  void rejoin_as_cooperative();

  std::string group_;
  bool prefers_cooperative_ = false;
  std::unique_ptr<Client> client_;
  Owned<rd_kafka_queue_t> events_;
  std::set<std::string> topics_;         // none until we join
  std::optional<KafkaCode> unanswered_;  // the kind of the verdict that is not yet accepted
};

}  // namespace bark
