#include "json/extents.hpp"

#include <algorithm>

namespace bark {

JsonExtents::JsonExtents(JsonValue value) : base_(value.text().data()) {
  JsonScanner scanner(value.text());
  index(scanner, base_, max_nested_members_);
}

const char* JsonExtents::index(JsonScanner& scanner, const char* at, std::int64_t& max_members) {
  if (*at != '{' && *at != '[') return scanner.value(at, 0);
  const std::size_t slot = extents_.size();
  extents_.push_back({static_cast<std::uint32_t>(at - base_)});
  std::int64_t members = 0;
  std::int64_t inner_members = 0;
  const auto element = [&](const char* from) { return index(scanner, from, inner_members); };
  const auto member = [&](JsonValue /*name*/, bool /*escaped*/, const char* from) {
    ++members;
    return element(from);
  };
  const char* const end =
      *at == '[' ? scanner.array(at, 0, element) : scanner.object(at, 0, member);
  max_members = std::max(max_members, members + inner_members);
  constexpr std::int64_t min_indexed_bytes = 4 * kib;
  if (end - at < min_indexed_bytes) {
    extents_.pop_back();  // it is the last entry, because its contents are smaller still
  } else {
    extents_[slot].end = static_cast<std::uint32_t>(end - base_);
  }
  return end;
}

const char* JsonExtents::look_up(const char* at) {
  const auto begin = static_cast<std::uint32_t>(at - base_);
  const auto found = std::ranges::lower_bound(extents_, begin, {}, &Extent::begin);
  if (found == extents_.end() || found->begin != begin) return nullptr;
  bytes_skipped_ += found->end - begin;
  return base_ + found->end;
}

}  // namespace bark
