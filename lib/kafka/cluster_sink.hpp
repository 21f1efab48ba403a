#pragma once

#include <memory>
#include <string>

#include "append/sink.hpp"
#include "kafka/cluster_config.hpp"

namespace bark {

// A request costs a broker far more than an append costs a directory.
inline constexpr std::size_t cluster_batch_bytes = 1'000'000;

// Appends to a topic of a cluster, which it creates if the options allow. A record is stored, and
// durable, once all replicas in sync have it. Retries neither repeat nor reorder records. A cluster
// has no conditional append, so the options must hold no expectation.
[[nodiscard]] std::unique_ptr<Sink> open_cluster_sink(const ClusterConfig& config,
                                                      const std::string& topic,
                                                      const SinkOptions& options);

}  // namespace bark
