#pragma once

#include <cstdint>
#include <vector>

#include "json/scanner.hpp"

namespace bark {

// Where the large arrays and objects of a value end. Code that takes a value apart level by level
// steps over them with this, where it would otherwise scan them once for each level above them.
class JsonExtents {
 public:
  // Knows of no container, so skip() always scans.
  JsonExtents() = default;
  // Takes one pass over the value, which is under 4 GiB.
  explicit JsonExtents(JsonValue value);

  // The end of the part of the value that starts at `at`.
  [[nodiscard]] const char* skip(JsonScanner& scanner, const char* at) {
    const bool may_be_known = !extents_.empty() && (*at == '{' || *at == '[');
    const char* const end = may_be_known ? look_up(at) : nullptr;
    return end != nullptr ? end : scanner.value(at, 0);
  }
  // How many bytes skip() has stepped over without scanning them.
  [[nodiscard]] std::int64_t bytes_skipped() const { return bytes_skipped_; }
  // The most members that any object has, together with those of the objects around it.
  [[nodiscard]] std::int64_t most_nested_members() const { return most_nested_members_; }

 private:
  struct Extent {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
  };

  // Steps over a value, and raises `most_members` to that value's most_nested_members().
  const char* index(JsonScanner& scanner, const char* at, std::int64_t& most_members);
  [[nodiscard]] const char* look_up(const char* at);

  const char* base_ = nullptr;
  std::vector<Extent> extents_;  // by their beginnings
  std::int64_t bytes_skipped_ = 0;
  std::int64_t most_nested_members_ = 0;
};

}  // namespace bark
