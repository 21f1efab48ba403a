#include "json/write.hpp"

#include <array>
#include <cstdint>

#ifdef __x86_64__
#include <tmmintrin.h>
#endif

namespace bark {
namespace {

#ifdef __x86_64__
// A table with a row for each 8-bit mask of bytes that need escaping: the shuffle that inserts a
// backslash (from lane 8) before each of them, and the resulting size.
struct EscapeShuffles {
  std::array<std::array<std::uint8_t, 16>, 256> lanes{};
  std::array<std::uint8_t, 256> sizes{};
};

constexpr EscapeShuffles escape_shuffles = [] {
  EscapeShuffles table;
  for (unsigned mask = 0; mask < 256; ++mask) {
    std::uint8_t& size = table.sizes[mask];
    for (std::uint8_t lane = 0; lane < 8; ++lane) {
      if (((mask >> lane) & 1U) != 0) table.lanes[mask][size++] = 8;
      table.lanes[mask][size++] = lane;
    }
  }
  return table;
}();

[[gnu::target("ssse3")]] inline char* escape_eight(char* to, __m128i source, unsigned mask) {
  const auto* lanes = reinterpret_cast<const __m128i*>(escape_shuffles.lanes[mask].data());
  _mm_storeu_si128(reinterpret_cast<__m128i*>(to),
                   _mm_shuffle_epi8(source, _mm_loadu_si128(lanes)));
  return to + escape_shuffles.sizes[mask];
}

// Escapes blocks of 16 bytes until one has a control character. A JSON payload has a quote every
// few bytes, and a branch for each would cost more than all the rest of an envelope.
[[gnu::target("ssse3")]] char* escape_blocks(char* to, std::string_view& text) {
  const __m128i backslashes = _mm_set1_epi8('\\');
  std::string_view rest = text;
  for (; rest.size() >= 16; rest.remove_prefix(16)) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(rest.data()));
    const __m128i high_bits = _mm_and_si128(bytes, _mm_set1_epi8(~0x1f));
    if (_mm_movemask_epi8(_mm_cmpeq_epi8(high_bits, _mm_setzero_si128())) != 0) break;
    const auto mask = static_cast<unsigned>(_mm_movemask_epi8(_mm_or_si128(
        _mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')), _mm_cmpeq_epi8(bytes, backslashes))));
    to = escape_eight(to, _mm_unpacklo_epi64(bytes, backslashes), mask & 0xffU);
    to = escape_eight(to, _mm_unpackhi_epi64(bytes, backslashes), mask >> 8U);
  }
  text = rest;
  return to;
}
#endif

// Consumes and escapes `text` up to its first control character. May write 16 bytes past the
// result.
char* escape_run(char* to, std::string_view& text) {
#ifdef __x86_64__
  if (text.size() >= 16 && __builtin_cpu_supports("ssse3")) to = escape_blocks(to, text);
#endif
  std::size_t done = 0;
  for (const char byte : text) {
    if (static_cast<std::uint8_t>(byte) < ' ') break;
    *to = '\\';
    to += byte == '"' || byte == '\\' ? 1 : 0;
    *to++ = byte;
    ++done;
  }
  text.remove_prefix(done);
  return to;
}

void append_control(Buffer& out, char byte) {
  const std::size_t named = std::string_view("\n\r\t\b\f").find(byte);
  if (named != std::string_view::npos) {
    out.append('\\');
    out.append("nrtbf"[named]);
  } else {
    out.append(byte < 0x10 ? "\\u000" : "\\u001");
    out.append("0123456789abcdef"[byte % 16]);
  }
}

}  // namespace

void append_json_string(Buffer& out, std::string_view text) {
  out.append('"');
  while (true) {
    out.end_at(escape_run(out.room(2 * text.size() + 16), text));
    if (text.empty()) break;
    append_control(out, text.front());
    text.remove_prefix(1);
  }
  out.append('"');
}

}  // namespace bark
