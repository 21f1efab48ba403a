#pragma once

#include <array>
#include <bit>
#include <boost/endian/conversion.hpp>
#include <cstdint>
#include <string_view>

namespace bark {

struct KeyHash {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  friend bool operator==(KeyHash, KeyHash) = default;
};

// SipHash with 128 bits of output. If two keys collided, compaction would drop a live record, so
// the hash must resist chosen collisions while its seed is secret.
template <int CompressionRounds, int FinalizationRounds>
class SipHash {
 public:
  explicit SipHash(KeyHash seed)
      : start_{seed.low ^ 0x736f6d6570736575U, seed.high ^ 0x646f72616e646f6dU ^ 0xeeU,
               seed.low ^ 0x6c7967656e657261U, seed.high ^ 0x7465646279746573U} {}

  [[nodiscard]] KeyHash operator()(std::string_view key) const {
    State state = start_;
    const std::uint64_t length = std::uint64_t{key.size()} << 56U;
    for (; key.size() >= 8; key.remove_prefix(8))
      compress_word(state, load<std::uint64_t>(key.data()));
    compress_word(state, length | load_short(key));
    state[2] ^= 0xeeU;
    const std::uint64_t low = finalize(state);
    state[1] ^= 0xddU;
    return {low, finalize(state)};
  }

 private:
  using State = std::array<std::uint64_t, 4>;

  template <class Word>
  static std::uint64_t load(const char* at) {
    return boost::endian::endian_load<Word, sizeof(Word), boost::endian::order::little>(
        reinterpret_cast<const unsigned char*>(at));
  }

  // Loads fewer than eight bytes, with two loads that may overlap.
  static std::uint64_t load_short(std::string_view bytes) {
    const std::size_t size = bytes.size();
    const auto shifted = [&](auto word, std::size_t at) {
      return load<decltype(word)>(bytes.data() + at) << 8 * at;
    };
    if (size >= 4) return shifted(std::uint32_t{}, 0) | shifted(std::uint32_t{}, size - 4);
    if (size >= 2) return shifted(std::uint16_t{}, 0) | shifted(std::uint16_t{}, size - 2);
    return size == 1 ? shifted(std::uint8_t{}, 0) : 0;
  }

  [[gnu::always_inline]] static void sip_round(State& state) {
    auto& [a, b, c, d] = state;
    a += b;
    c += d;
    b = std::rotl(b, 13) ^ a;
    d = std::rotl(d, 16) ^ c;
    a = std::rotl(a, 32) + d;
    c += b;
    b = std::rotl(b, 17) ^ c;
    d = std::rotl(d, 21) ^ a;
    c = std::rotl(c, 32);
  }

  [[gnu::always_inline]] static void compress_word(State& state, std::uint64_t word) {
    state[3] ^= word;
    for (int round = 0; round < CompressionRounds; ++round) sip_round(state);
    state[0] ^= word;
  }

  [[gnu::always_inline]] static std::uint64_t finalize(State& state) {
#pragma GCC unroll 4
    for (int round = 0; round < FinalizationRounds; ++round) sip_round(state);
    return state[0] ^ state[1] ^ state[2] ^ state[3];
  }

  State start_;
};

using KeyHasher = SipHash<1, 3>;

}  // namespace bark
