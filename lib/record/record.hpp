#pragma once

#include <cstdint>
#include <span>

#include "base/ids.hpp"
#include "record/headers.hpp"

namespace bark {

enum class TimestampType : std::uint8_t { create, log_append };

// On a record that is to be stored: leave the choice to the partitioner.
inline constexpr PartitionId any_partition = -1;

// A record that was read, or is to be stored. It only views its bytes: whoever hands it out says
// how long they last.
struct Record {
  Offset offset;
  Timestamp timestamp;
  NullableBytes key;
  NullableBytes value;  // null makes the record a tombstone
  Headers headers;
  PartitionId partition = any_partition;
  TimestampType timestamp_type = TimestampType::create;

  // What max.message.bytes limits.
  [[nodiscard]] std::size_t size() const {
    return (key ? key->size() : 0) + (value ? value->size() : 0) + headers.encoded().size();
  }
};

using Records = std::span<const Record>;

}  // namespace bark
