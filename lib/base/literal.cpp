#include "base/literal.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#ifdef __SSE2__
#include <immintrin.h>
#endif

namespace bark {
namespace {

// Estimates how rare a byte is in logs and JSON.
std::size_t rarity(char byte) {
  constexpr std::string_view commonest_first = "\" :,0e1ta2sirno3456789dlcum-._/p";
  return std::min(commonest_first.find(byte), commonest_first.size());
}

#ifdef __SSE2__
// The SIMD searches test three probe bytes at 16 or 32 start positions at once, and compare the
// whole literal only where all three match. The last block overlaps the one before it, so they
// never read past the text.
using Probes = std::array<std::size_t, 3>;

[[gnu::noinline]] bool matches_any_candidate(const char* block, unsigned candidates,
                                             std::string_view bytes) {
  for (; candidates != 0; candidates &= candidates - 1) {
    if (std::memcmp(block + std::countr_zero(candidates), bytes.data(), bytes.size()) == 0)
      return true;
  }
  return false;
}

bool search_by_16(const char* text, std::size_t starts, std::string_view bytes, Probes probes) {
  const auto match = [&](const char* block, std::size_t probe) {
    return _mm_cmpeq_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(block + probe)),
                          _mm_set1_epi8(bytes[probe]));
  };
  for (std::size_t at = 0; at < starts; at += 16) {
    const char* const block = text + std::min(at, starts - 16);
    const auto candidates = static_cast<unsigned>(_mm_movemask_epi8(
        match(block, probes[0]) & match(block, probes[1]) & match(block, probes[2])));
    if (candidates != 0 && matches_any_candidate(block, candidates, bytes)) return true;
  }
  return false;
}

[[gnu::target("avx2")]] inline __m256i match_32(const char* at, __m256i byte) {
  return _mm256_cmpeq_epi8(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(at)), byte);
}

[[gnu::target("avx2")]] bool search_by_32(const char* text, std::size_t starts,
                                          std::string_view bytes, Probes probes) {
  const __m256i first = _mm256_set1_epi8(bytes[probes[0]]);
  const __m256i second = _mm256_set1_epi8(bytes[probes[1]]);
  const __m256i third = _mm256_set1_epi8(bytes[probes[2]]);
  for (std::size_t at = 0; at < starts; at += 32) {
    const char* const block = text + std::min(at, starts - 32);
    const auto candidates = static_cast<unsigned>(_mm256_movemask_epi8(
        match_32(block + probes[0], first) & match_32(block + probes[1], second) &
        match_32(block + probes[2], third)));
    if (candidates != 0 && matches_any_candidate(block, candidates, bytes)) [[unlikely]]
      return true;
  }
  return false;
}
#endif

}  // namespace

Literal::Literal(std::string bytes) : bytes_(std::move(bytes)) {
  // Adjacent bytes are correlated, as in a field name, so probe both ends and the rarest inner
  // byte.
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
  if (starts >= 32 && static_cast<bool>(__builtin_cpu_supports("avx2"))) {
    return search_by_32(text.data(), starts, bytes_, probes_);
  }
  if (starts >= 16) return search_by_16(text.data(), starts, bytes_, probes_);
#endif
  return text.find(bytes_) != std::string_view::npos;
}

}  // namespace bark
