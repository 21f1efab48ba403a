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
  std::int64_t records = 0;    // that were counted
  std::int64_t uncounted = 0;  // at most so many more came while the key was not being tracked
  std::int64_t bytes = 0;      // of the records that were counted
};

// Finds the keys with the most records, in bounded memory. When its table is full it forgets the
// lighter half, so it keeps every key with more than 2/capacity of the records.
class HeavyKeys {
 public:
  static constexpr std::size_t capacity = 16'384;  // keys
  static constexpr std::size_t kept_bytes = 256;

  void add(std::string_view key, std::size_t record_bytes);

  // Whether no key was forgotten, so that all counts are exact.
  [[nodiscard]] bool is_exact() const { return forgotten_ == 0; }
  // How many keys there are, or if it is not exact, a number that they exceed.
  [[nodiscard]] std::size_t distinct() const { return is_exact() ? keys_.size() : capacity; }
  // Heaviest first, and only those that surely outweigh every forgotten key.
  [[nodiscard]] std::vector<HeavyKey> top(std::size_t most) const;

 private:
  void forget_lighter_half();

  std::int64_t forgotten_ = 0;                      // no forgotten key had more records
  std::unordered_map<std::size_t, HeavyKey> keys_;  // by a hash of the whole key
};

}  // namespace bark
