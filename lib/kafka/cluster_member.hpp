#pragma once

#include <memory>
#include <string>

#include "group/membership/join_options.hpp"
#include "group/membership/membership.hpp"
#include "kafka/cluster_config.hpp"

namespace bark {

// A member of a consumer group on a cluster, beside any of Kafka's other clients. The group assigns
// whole topics, so only one that does not commit may choose partitions. That one does not join: it
// reads from the group's offsets by itself.
[[nodiscard]] std::unique_ptr<Membership> join_cluster_group(const ClusterConfig& config,
                                                             const std::string& group,
                                                             JoinOptions options);

}  // namespace bark
