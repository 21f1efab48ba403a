#pragma once

#include <cstdint>
#include <vector>

#include "json/scanner.hpp"

namespace bark {

// An index of where the large arrays and objects inside a value end. Without it, code that descends
// level by level would scan each container once for every level above it.
class JsonExtents {
 public:
  // With an empty index, skip() always scans.
  JsonExtents() = default;
  // Builds the index in one pass. The value must be under 4 GiB.
  explicit JsonExtents(JsonValue value);

  // Returns the end of the nested value that starts at `at`.
  [[nodiscard, gnu::always_inline]] const char* skip(JsonScanner& scanner, const char* at) {
    const bool may_be_indexed = !extents_.empty() && (*at == '{' || *at == '[');
    const char* const end = may_be_indexed ? look_up(at) : nullptr;
    return end != nullptr ? end : scanner.value(at, 0);
  }
  // Returns how many bytes skip() has passed without scanning them.
  [[nodiscard]] std::int64_t bytes_skipped() const { return bytes_skipped_; }
  // Returns the largest sum of member counts along any chain of nested objects.
  [[nodiscard]] std::int64_t max_nested_members() const { return max_nested_members_; }

 private:
  struct Extent {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
  };

  // Indexes one value, and raises `max_members` to that value's max_nested_members().
  const char* index(JsonScanner& scanner, const char* at, std::int64_t& max_members);
  [[nodiscard]] const char* look_up(const char* at);

  const char* base_ = nullptr;
  std::vector<Extent> extents_;  // sorted by `begin`
  std::int64_t bytes_skipped_ = 0;
  std::int64_t max_nested_members_ = 0;
};

}  // namespace bark
