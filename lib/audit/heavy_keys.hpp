#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace bark {

struct HeavyKey {
  std::string key;  // at most its first HeavyKeys::kept_bytes
  std::size_t key_bytes = 0;
  std::int64_t records = 0;    // seen while the key was tracked
  std::int64_t uncounted = 0;  // an upper bound on the records that came before that
  std::int64_t bytes = 0;      // of the records that were counted
};

// Finds the keys with the most records (heavy hitters) in bounded memory. A full table evicts its
// lighter half, so every key with more than 2/capacity of the records stays.
class HeavyKeys {
 public:
  static constexpr std::size_t capacity = 16'384;  // keys
  static constexpr std::size_t kept_bytes = 256;

  void add(std::string_view key, std::size_t record_bytes);

  // Counts are exact until the first eviction.
  [[nodiscard]] bool is_exact() const { return max_evicted_ == 0; }
  // The number of distinct keys. After an eviction it is only a lower bound.
  [[nodiscard]] std::size_t distinct() const { return is_exact() ? keys_.size() : capacity; }
  // Heaviest first. It omits keys that an evicted key might outweigh.
  [[nodiscard]] std::vector<HeavyKey> top(std::size_t most) const;

 private:
  void evict_lighter_half();

  std::int64_t max_evicted_ = 0;                    // no evicted key had more records
  std::unordered_map<std::size_t, HeavyKey> keys_;  // by a hash of the whole key
};

}  // namespace bark
