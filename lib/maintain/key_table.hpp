#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "maintain/key_hash.hpp"

namespace bark {

// The last value given for each key of one slice of the hash space, within a budget of memory. When
// more keys come than fit, it narrows the slice and forgets those outside it.
class KeyTable {
 public:
  struct Entry {
    KeyHash hash;
    std::int64_t value = 0;  // above 0; a free slot has 0
  };

  explicit KeyTable(std::int64_t memory_bytes);

  // Entries outside the slice are ignored.
  void put(std::span<const Entry> entries);
  // In no order, with the free ones among them.
  [[nodiscard]] std::span<const Entry> slots() const { return slots_; }

  // Empties the table, and moves on to a slice that should just fit. False after the last slice.
  [[nodiscard]] bool next_slice();
  // The part of the hash space before the slice, and the slice's own, each from 0 to 1.
  [[nodiscard]] double fraction_done() const;
  [[nodiscard]] double slice_fraction() const;

 private:
  [[nodiscard]] bool in_slice(KeyHash hash) const { return hash.high - first_ <= last_ - first_; }
  [[nodiscard]] std::size_t home_of(KeyHash hash) const;
  void store(const Entry& entry);
  void allocate();
  void grow();
  void narrow();

  std::size_t max_slots_;
  unsigned halvings_ = 0;  // from most_slots_ to the size now
  std::vector<Entry> slots_;
  std::size_t used_ = 0;
  std::size_t max_used_ = 0;
  std::uint64_t first_ = 0;  // the slice, by the high half of a hash; both are included
  std::uint64_t last_ = ~std::uint64_t{0};
};

}  // namespace bark
