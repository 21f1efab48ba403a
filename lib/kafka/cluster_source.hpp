#pragma once

#include <memory>

#include "kafka/cluster_config.hpp"
#include "stream/source.hpp"

namespace bark {

// librdkafka allocates to look for each record's headers, even where there are none.
enum class HeaderUse { needed, left_out };

// Reads a cluster's topics with no group, and never creates one.
[[nodiscard]] std::unique_ptr<Source> open_cluster_source(const ClusterConfig& config,
                                                          HeaderUse headers = HeaderUse::needed);

}  // namespace bark
