#pragma once

#include <cstdint>
#include <string_view>

#include "base/ids.hpp"
#include "record/headers.hpp"

namespace bark {

// The hash that Kafka's Java client applies to keys.
[[nodiscard]] std::uint32_t murmur2(std::string_view key);

[[nodiscard]] inline PartitionId partition_of_key(std::string_view key, PartitionId count) {
  return static_cast<PartitionId>(murmur2(key) & 0x7fffffffU) % count;
}

// Partitions keyed records as Kafka does, and the others round-robin from a random start.
class Partitioner {
 public:
  Partitioner();

  [[nodiscard]] PartitionId choose(const NullableBytes& key, PartitionId count) {
    if (count == 1) return 0;
    if (key) return partition_of_key(*key, count);
    if (++round_robin_ >= count) round_robin_ %= count;
    return round_robin_;
  }

 private:
  PartitionId round_robin_;
};

}  // namespace bark
