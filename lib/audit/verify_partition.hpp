#pragma once

#include "audit/finding.hpp"
#include "partition/place.hpp"

namespace bark {

// One partition's share of verify_topic(), on up to `threads` threads.
[[nodiscard]] Verdict verify_partition(const PartitionPlace& place, std::size_t threads);

}  // namespace bark
