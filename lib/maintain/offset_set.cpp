#include "maintain/offset_set.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace bark {

void OffsetSet::Block::insert(std::uint16_t member) {
  constexpr std::size_t longest_list = 1024;
  const auto set_bit = [&](std::uint16_t bit) { bits[bit / 64] |= std::uint64_t{1} << bit % 64; };
  if (!bits.empty()) return set_bit(member);
  is_sorted = is_sorted && (list.empty() || list.back() < member);
  list.push_back(member);
  if (list.size() < longest_list) return;
  bits.resize(block_offsets / 64);
  std::ranges::for_each(list, set_bit);
  list = std::vector<std::uint16_t>();
}

std::int64_t OffsetSet::Block::first_from(std::int64_t member) const {
  if (bits.empty()) {
    if (!std::exchange(is_sorted, true)) std::ranges::sort(list);
    const auto found = std::ranges::lower_bound(list, member);
    return found == list.end() ? block_offsets : *found;
  }
  for (; member < block_offsets; member += 64 - member % 64) {
    const std::uint64_t rest = bits[member / 64] >> member % 64;
    if (rest != 0) return member + std::countr_zero(rest);
  }
  return block_offsets;
}

void OffsetSet::insert(Offset offset) {
  const std::int64_t member = offset.value % block_offsets;
  blocks_[offset.value - member].insert(static_cast<std::uint16_t>(member));
  ++size_;
  known_gap_ = {};
}

Offset OffsetSet::first_from(Offset offset) const {
  if (!known_gap_.empty() && known_gap_.begin <= offset && offset <= known_gap_.end) {
    return known_gap_.end;
  }
  Offset first = Offset::max();
  for (auto block = blocks_.upper_bound(offset.value - block_offsets); block != blocks_.end();
       ++block) {
    const std::int64_t member =
        block->second.first_from(std::max<std::int64_t>(offset.value - block->first, 0));
    if (member == block_offsets) continue;
    first = Offset{block->first + member};
    break;
  }
  known_gap_ = {offset, first};
  return first;
}

std::int64_t OffsetSet::count(OffsetRange range) const {
  std::int64_t count = 0;
  for (Offset at = first_from(range.begin); at < range.end; at = first_from(at + 1)) ++count;
  return count;
}

Offset OffsetSet::last_in(OffsetRange range) const {
  Offset last{-1};
  for (Offset at = first_from(range.begin); at < range.end; at = first_from(at + 1)) last = at;
  return last;
}

}  // namespace bark
