#include "base/literal.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace bark {
namespace {

// A guess at how seldom a byte comes up in logs and JSON.
std::size_t rarity(char byte) {
  constexpr std::string_view commonest_first = "\" :,0e1ta2sirno3456789dlcum-._/p";
  return std::min(commonest_first.find(byte), commonest_first.size());
}

}  // namespace

Literal::Literal(std::string bytes) : bytes_(std::move(bytes)) {
  // Neighbours tend to come together, as in a field's name, so the ends join the rarest byte.
  if (bytes_.empty()) return;
  probes_ = {0, bytes_.size() / 2, bytes_.size() - 1};
  for (std::size_t at = 1; at + 1 < bytes_.size(); ++at) {
    if (rarity(bytes_[at]) > rarity(bytes_[probes_[1]])) probes_[1] = at;
  }
}

bool Literal::occurs_in(std::string_view text) const {
  if (bytes_.empty()) return true;
  if (text.size() < bytes_.size()) return false;
#ifdef __SSE2__
  const std::size_t starts = text.size() - bytes_.size() + 1;
  if (starts >= 16) {
    const auto probe = [&](std::size_t place) {
      return [from = text.data() + place, byte = _mm_set1_epi8(bytes_[place])](std::size_t at) {
        return _mm_cmpeq_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)), byte);
      };
    };
    const auto first = probe(probes_[0]);
    const auto second = probe(probes_[1]);
    const auto third = probe(probes_[2]);
    const auto starts_in_block = [&](std::size_t at) {
      auto likely = static_cast<unsigned>(
          _mm_movemask_epi8(_mm_and_si128(_mm_and_si128(first(at), second(at)), third(at))));
      for (; likely != 0; likely &= likely - 1) [[unlikely]] {
        const char* const start = text.data() + at + std::countr_zero(likely);
        if (std::memcmp(start, bytes_.data(), bytes_.size()) == 0) return true;
      }
      return false;
    };
    // The last block overlaps the one before it, so that nothing is read past the text.
    const std::size_t last = starts - 16;
    for (std::size_t at = 0; at < last; at += 16) {
      if (starts_in_block(at)) return true;
    }
    return starts_in_block(last);
  }
#endif
  return text.find(bytes_) != std::string_view::npos;
}

}  // namespace bark
