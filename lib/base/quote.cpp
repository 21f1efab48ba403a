#include "base/quote.hpp"

#include <cstdint>
#include <cstring>

#include "base/format.hpp"

namespace bark {
namespace {

std::string escape_byte(char byte) {
  if (byte == '\n') return "\\n";
  if (byte == '\t') return "\\t";
  if (byte == '\r') return "\\r";
  return format("\\x{:02x}", static_cast<unsigned>(static_cast<std::uint8_t>(byte)));
}

}  // namespace

std::size_t utf8_length(std::string_view bytes) {
  if (bytes.empty()) return 0;
  const auto lead = static_cast<std::uint8_t>(bytes[0]);
  if (lead < 0x80) return 1;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  const std::size_t length = 2U + (lead >= 0xe0 ? 1U : 0U) + (lead >= 0xf0 ? 1U : 0U);
  if (bytes.size() < length) return 0;
  for (std::size_t i = 1; i < length; ++i) {
    if ((static_cast<std::uint8_t>(bytes[i]) & 0xc0U) != 0x80) return 0;
  }
  const auto second = static_cast<std::uint8_t>(bytes[1]);
  const bool overlong = (lead == 0xe0 && second < 0xa0) || (lead == 0xf0 && second < 0x90);
  const bool no_character = (lead == 0xed && second > 0x9f) || (lead == 0xf4 && second > 0x8f);
  return overlong || no_character ? 0 : length;
}

bool is_utf8(std::string_view bytes) {
  while (!bytes.empty()) {
    std::uint64_t word = ~0ULL;
    if (bytes.size() >= sizeof word) std::memcpy(&word, bytes.data(), sizeof word);
    const bool all_ascii = (word & 0x8080808080808080ULL) == 0;
    const std::size_t length = all_ascii ? sizeof word : utf8_length(bytes);
    if (length == 0) return false;
    bytes.remove_prefix(length);
  }
  return true;
}

char32_t first_code_point(std::string_view text) {
  const std::size_t length = utf8_length(text);
  char32_t code = static_cast<std::uint8_t>(text[0]) & (length == 1 ? 0x7fU : 0x7fU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    code = code << 6U | (static_cast<std::uint8_t>(byte) & 0x3fU);
  }
  return code;
}

bool is_terminal_control(char32_t code) {
  const bool is_c0_or_c1 = code < 0x20 || (code >= 0x7f && code <= 0x9f);
  // The line and paragraph separators, then the bidirectional embeddings, overrides and isolates.
  return is_c0_or_c1 || (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

std::string printable(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const std::size_t length = utf8_length(bytes);
    const bool safe = length != 0 && !is_terminal_control(first_code_point(bytes));
    text += safe ? std::string(bytes.substr(0, length)) : escape_byte(bytes[0]);
    bytes.remove_prefix(safe ? length : 1);
  }
  return text;
}

std::string quote(std::string_view bytes) {
  constexpr std::size_t longest = 256;
  return format("'{}{}'", printable(bytes.substr(0, longest)), bytes.size() > longest ? "..." : "");
}

}  // namespace bark
