#pragma once

#include <cstdint>

namespace bark {

inline constexpr std::int64_t kib = 1024;
inline constexpr std::int64_t mib = 1024 * kib;
inline constexpr std::int64_t gib = 1024 * mib;

inline constexpr std::int64_t max_record_bytes = 256 * mib;  // the most for max.message.bytes
inline constexpr std::int64_t max_batch_bytes = 512 * mib;   // after decompression
inline constexpr std::int32_t max_partitions = 4096;
inline constexpr int max_descriptors = 65536;
inline constexpr int max_json_depth = 1024;
inline constexpr std::int64_t max_schema_bytes = mib;

// Kafka holds an offset as 31 bits past the base of its batch, and past that of its segment. A
// place in a segment has 31 bits too.
inline constexpr std::int64_t max_offset_span = 2 * gib - 1;
inline constexpr std::int64_t max_segment_bytes = 2 * gib - 1;

}  // namespace bark
