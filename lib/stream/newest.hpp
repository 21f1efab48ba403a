#pragma once

#include <memory>
#include <span>

#include "stream/filtered_reader.hpp"

namespace bark {

struct LogRange {
  std::unique_ptr<PartitionLog> log;
  OffsetRange range;
};

// Moves the starts of the ranges forward, so that their merge is its last `wanted` records.
// `counted` is how many they were found to hold; compaction may have removed some since.
void keep_newest(std::span<LogRange> parts, std::int64_t wanted, std::int64_t counted,
                 const ReadRules& rules);

}  // namespace bark
