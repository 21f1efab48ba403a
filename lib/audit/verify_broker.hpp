#pragma once

#include "audit/finding.hpp"
#include "foreign/broker_log.hpp"

// Checks a broker's files: every CRC, record and offset, the leader epochs, and all three kinds of
// index. What a running broker does meanwhile makes no finding, and nor does what a kill leaves.
namespace bark {

[[nodiscard]] Verdict verify_broker_partition(BrokerPartitionPaths place, Reporter& reporter);

// One .log file, of either kind, or one index, which is held against the .log beside it.
[[nodiscard]] Verdict verify_file(const Path& file, Reporter& reporter);

}  // namespace bark
