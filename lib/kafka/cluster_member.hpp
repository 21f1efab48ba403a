#pragma once

#include <memory>
#include <optional>
#include <string>

#include "group/membership.hpp"
#include "kafka/cluster_config.hpp"
#include "stream/position.hpp"
#include "stream/selection.hpp"

namespace bark {

struct ClusterMemberOptions {
  std::string group;
  Selection selection;
  std::optional<Position> from;  // where the group has no offset
  bool follows = false;
  // One that does not commit does not join either: it reads every partition from the group's
  // offset.
  bool commits = true;
};

// A member of a consumer group on a cluster, beside any of Kafka's other clients.
[[nodiscard]] std::unique_ptr<Membership> join_cluster_group(const ClusterConfig& config,
                                                             const ClusterMemberOptions& options);

}  // namespace bark
