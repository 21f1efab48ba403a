#pragma once

#include <memory>
#include <string>

#include "append/sink.hpp"
#include "kafka/cluster_config.hpp"

namespace bark {

// Larger than a directory's batches, since a request costs far more than a local append.
inline constexpr std::size_t cluster_batch_bytes = 1'000'000;

// Produces to a cluster's topic, and creates it if the options allow. A record counts as stored
// once all in-sync replicas have it. Retries neither repeat nor reorder records. Kafka has no
// conditional append, so the options must not ask for one.
[[nodiscard]] std::unique_ptr<Sink> open_cluster_sink(const ClusterConfig& config,
                                                      const std::string& topic,
                                                      const SinkOptions& options);

}  // namespace bark
