#pragma once

#include <memory>
#include <string>

#include "group/membership/join_options.hpp"
#include "group/membership/membership.hpp"
#include "kafka/cluster_config.hpp"

namespace bark {

// Joins a consumer group on a cluster, beside any other Kafka clients. A subscription is to whole
// topics, so the selection may list partitions only without JoinOptions::commits. Such a member
// does not join, and just starts at the group's offsets.
[[nodiscard]] std::unique_ptr<Membership> join_cluster_group(const ClusterConfig& config,
                                                             const std::string& group,
                                                             JoinOptions options);

}  // namespace bark
