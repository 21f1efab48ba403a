#pragma once

#include <memory>

#include "kafka/cluster_config.hpp"
#include "stream/source.hpp"

namespace bark {

// Leaving headers out is quicker: librdkafka allocates to look for them, even if there are none.
enum class HeaderUse { needed, left_out };

// Reads a cluster's topics without a group. It never creates a topic.
[[nodiscard]] std::unique_ptr<Source> open_cluster_source(const ClusterConfig& config,
                                                          HeaderUse headers = HeaderUse::needed);

}  // namespace bark
