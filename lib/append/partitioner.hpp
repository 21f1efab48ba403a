#pragma once

#include <cstdint>
#include <string_view>

#include "base/ids.hpp"
#include "record/headers.hpp"

namespace bark {

// The hash of Kafka's Java client.
[[nodiscard]] std::uint32_t murmur2(std::string_view key);

[[nodiscard]] inline PartitionId partition_of_key(std::string_view key, PartitionId count) {
  return static_cast<PartitionId>(murmur2(key) & 0x7fffffffU) % count;
}

// Places keyed records as Kafka does, and the others in turn, from a random partition on.
class Partitioner {
 public:
  Partitioner();

  [[nodiscard]] PartitionId choose(const NullableBytes& key, PartitionId count) {
    if (count == 1) return 0;
    if (key) return partition_of_key(*key, count);
    if (++turn_ >= count) turn_ %= count;
    return turn_;
  }

 private:
  PartitionId turn_;
};

}  // namespace bark
