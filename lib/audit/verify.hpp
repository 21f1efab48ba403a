#pragma once

#include <string>
#include <vector>

#include "audit/finding.hpp"
#include "topic/log_directory.hpp"

// Checks a directory of ours: every CRC, record, offset and summary row, and the metadata. It takes
// no lock and writes nothing, and what writers and maintenance do meanwhile makes no finding.
namespace bark {

// Sorted. A topic that has lost its topic.json is among them.
[[nodiscard]] std::vector<std::string> topics_to_verify(const LogDirectory& directory);

// No partitions stands for all. Throws ErrorKind::not_found if there is no such topic or partition.
[[nodiscard]] Verdict verify_topic(const LogDirectory& directory, const std::string& name,
                                   std::vector<PartitionId> partitions = {});

}  // namespace bark
