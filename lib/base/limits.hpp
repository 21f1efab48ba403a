#pragma once

#include <cstdint>

namespace bark {

inline constexpr std::int64_t kib = 1024;
inline constexpr std::int64_t mib = 1024 * kib;
inline constexpr std::int64_t gib = 1024 * mib;

inline constexpr std::int64_t max_record_bytes = 256 * mib;  // the upper limit of max.message.bytes
inline constexpr std::int64_t max_batch_bytes = 512 * mib;   // after decompression
inline constexpr std::int32_t max_partitions = 4096;
inline constexpr int max_descriptors = 65536;
inline constexpr int max_json_depth = 1024;
inline constexpr std::int64_t max_schema_bytes = mib;

// Kafka stores an offset as a 31-bit delta from the base offset of its batch or segment. A file
// position in a segment also has 31 bits.
inline constexpr std::int64_t max_offset_span = 2 * gib - 1;
inline constexpr std::int64_t max_segment_bytes = 2 * gib - 1;

}  // namespace bark
