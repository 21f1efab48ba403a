#pragma once

#include <memory>

#include "kafka/cluster_config.hpp"
#include "stream/source.hpp"

namespace bark {

// Reads a cluster's topics with no group, and never creates one.
[[nodiscard]] std::unique_ptr<Source> open_cluster_source(const ClusterConfig& config);

}  // namespace bark
