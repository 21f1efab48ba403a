#pragma once

#include <cstdint>
#include <span>

#include "base/ids.hpp"
#include "record/headers.hpp"

namespace bark {

enum class TimestampType : std::uint8_t { create, log_append };

// In a record that is to be stored, this lets the partitioner choose.
inline constexpr PartitionId any_partition = -1;

// A view of one record. The code that provides it states how long its bytes stay valid.
struct Record {
  Offset offset;
  Timestamp timestamp;
  NullableBytes key;
  NullableBytes value;  // null makes the record a tombstone
  Headers headers;
  PartitionId partition = any_partition;
  TimestampType timestamp_type = TimestampType::create;

  // Returns the size that max.message.bytes limits.
  [[nodiscard]] std::size_t size() const {
    return (key ? key->size() : 0) + (value ? value->size() : 0) + headers.encoded().size();
  }
};

using Records = std::span<const Record>;

}  // namespace bark
