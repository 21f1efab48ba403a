#pragma once

#include "audit/finding.hpp"
#include "foreign/broker_log.hpp"

// Verifies a broker's files: every CRC, record and offset, the leader epochs, and all three kinds
// of index. Neither a running broker's writes nor what a crash leaves behind causes a finding.
namespace bark {

[[nodiscard]] Verdict verify_broker_partition(BrokerPartitionPaths paths);

// Verifies one .log file (Bark's or a broker's), or one index against its .log file.
[[nodiscard]] Verdict verify_file(const Path& file);

}  // namespace bark
