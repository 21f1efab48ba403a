#pragma once

#include "jobs/read/read.hpp"

namespace bark {

// As read_records, but of the partitions as tables, to whose rows the filters then apply. It holds
// rows back in up to half of `memory_bytes`, and starts again if compaction gets in the way before
// it has handed any out.
void read_latest(Source& source, const ReadOptions& options, std::int64_t memory_bytes,
                 Receiver& receiver, Reporter& reporter);

[[nodiscard]] std::int64_t count_latest(Source& source, const ReadOptions& options,
                                        std::int64_t memory_bytes, Reporter& reporter);

}  // namespace bark
