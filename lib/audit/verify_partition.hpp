#pragma once

#include "audit/finding.hpp"
#include "partition/paths.hpp"

namespace bark {

// One partition's share of verify_topic(), on up to `threads` threads.
[[nodiscard]] Verdict verify_partition(const PartitionPaths& place, std::size_t threads);

}  // namespace bark
