#pragma once

#include <memory>
#include <span>

#include "fs/context.hpp"
#include "stream/filtered_reader.hpp"

namespace bark {

struct LogRange {
  std::unique_ptr<PartitionLog> log;
  OffsetRange range;
};

// Moves the starts of the ranges forward, so that only the last `wanted` records of their merge
// remain. The ranges held `counted` records, but compaction may have removed some since.
void keep_newest(std::span<LogRange> parts, std::int64_t wanted, std::int64_t counted,
                 const ReadRules& rules, const Budget& budget);

}  // namespace bark
