#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "base/ids.hpp"

namespace bark {

// A set of offsets that costs about a bit each where they are dense, and nothing for the gaps. Even
// the const members update caches, so use it from one thread.
class OffsetSet {
 public:
  // The offset must be new, and not negative.
  void insert(Offset offset);

  [[nodiscard]] std::int64_t size() const { return size_; }
  // Returns the first member at or after `offset`, or Offset::max(). It is fastest in rising order.
  [[nodiscard]] Offset first_from(Offset offset) const;
  [[nodiscard]] bool contains(Offset offset) const { return first_from(offset) == offset; }
  [[nodiscard]] std::int64_t count(OffsetRange range) const;
  // Returns the last member in the range, or -1.
  [[nodiscard]] Offset last_in(OffsetRange range) const;

 private:
  static constexpr std::int64_t block_offsets = 1 << 16;

  // A block is a list while it has few members, and then a bitmap.
  struct Block {
    mutable std::vector<std::uint16_t> list;
    mutable bool is_sorted = true;
    std::vector<std::uint64_t> bits;

    void insert(std::uint16_t member);
    // Returns block_offsets if there is no such member.
    [[nodiscard]] std::int64_t first_from(std::int64_t member) const;
  };

  std::map<std::int64_t, Block> blocks_;  // by their first offset
  std::int64_t size_ = 0;
  mutable OffsetRange known_gap_;  // holds no member, and ends at one
};

}  // namespace bark
