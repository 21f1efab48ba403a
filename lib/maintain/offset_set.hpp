#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "base/ids.hpp"

namespace bark {

// Offsets, at about a bit each where they are dense, and at no cost for the gaps between them. Use
// from one thread, also for reading.
class OffsetSet {
 public:
  // The offset must be new, and not negative.
  void insert(Offset offset);

  [[nodiscard]] std::int64_t size() const { return size_; }
  // The least member at or after `offset`, or Offset::max(). Quickest for rising offsets.
  [[nodiscard]] Offset first_from(Offset offset) const;
  [[nodiscard]] bool contains(Offset offset) const { return first_from(offset) == offset; }
  [[nodiscard]] std::int64_t count(OffsetRange range) const;
  // The greatest member in the range, or -1.
  [[nodiscard]] Offset last_in(OffsetRange range) const;

 private:
  static constexpr std::int64_t block_offsets = 1 << 16;

  // A list while it has few members, and then a bitmap.
  struct Block {
    mutable std::vector<std::uint16_t> list;
    mutable bool is_sorted = true;
    std::vector<std::uint64_t> bits;

    void insert(std::uint16_t member);
    // block_offsets if there is none.
    [[nodiscard]] std::int64_t first_from(std::int64_t member) const;
  };

  std::map<std::int64_t, Block> blocks_;  // by their first offset
  std::int64_t size_ = 0;
  mutable OffsetRange known_gap_;  // holds no member, and ends at one
};

}  // namespace bark
