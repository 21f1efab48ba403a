#pragma once

#include "jobs/read/read.hpp"

namespace bark {

// As read_records(), but reads the partitions as tables (see open_tables) and filters their rows.
// Rows are buffered in up to half of `memory_bytes`. If compaction removes a row before any has
// reached `receiver`, the read starts again.
void read_latest(Source& source, const ReadOptions& options, std::int64_t memory_bytes,
                 Receiver& receiver);
[[nodiscard]] std::int64_t count_latest(Source& source, const ReadOptions& options,
                                        std::int64_t memory_bytes);

}  // namespace bark
