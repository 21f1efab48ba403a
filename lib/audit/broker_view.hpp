#pragma once

#include "audit/topic_view.hpp"

namespace bark {

// A broker keeps no totals, so facts() and for_each_segment() read the segments.
[[nodiscard]] std::unique_ptr<PartitionView> open_broker_view(const BrokerPartitionPaths& place,
                                                              Reporter& reporter);

}  // namespace bark
