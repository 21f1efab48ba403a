#include "audit/heavy_keys.hpp"

#include <algorithm>

namespace bark {

void HeavyKeys::add(std::string_view key, std::size_t record_bytes) {
  const std::size_t hash = std::hash<std::string_view>{}(key);
  auto found = keys_.find(hash);
  if (found == keys_.end()) {
    if (keys_.size() >= capacity) evict_lighter_half();
    found = keys_
                .emplace(hash, HeavyKey{.key = std::string(key.substr(0, kept_bytes)),
                                        .key_bytes = key.size(),
                                        .uncounted = max_evicted_})
                .first;
  }
  ++found->second.records;
  found->second.bytes += static_cast<std::int64_t>(record_bytes);
}

void HeavyKeys::evict_lighter_half() {
  std::vector<std::int64_t> weights;
  weights.reserve(keys_.size());
  for (const auto& [hash, key] : keys_) weights.push_back(key.records + key.uncounted);
  const auto median = weights.begin() + std::ssize(weights) / 2;
  std::ranges::nth_element(weights, median);
  max_evicted_ = *median;
  std::erase_if(keys_, [&](const auto& entry) {
    return entry.second.records + entry.second.uncounted <= max_evicted_;
  });
}

std::vector<HeavyKey> HeavyKeys::top(std::size_t most) const {
  std::vector<HeavyKey> top;
  for (const auto& [hash, key] : keys_) {
    if (key.records > max_evicted_) top.push_back(key);
  }
  std::ranges::sort(top, [](const HeavyKey& one, const HeavyKey& other) {
    return one.records != other.records ? one.records > other.records : one.key < other.key;
  });
  top.resize(std::min(most, top.size()));
  return top;
}

}  // namespace bark
