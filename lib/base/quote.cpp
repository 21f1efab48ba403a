#include "base/quote.hpp"

#include <cstdint>
#include <cstring>

#include "base/format.hpp"

namespace bark {
namespace {

bool is_control(std::string_view character) {
  const auto lead = static_cast<std::uint8_t>(character[0]);
  // Terminals also obey the C1 controls, U+0080 to U+009F.
  return lead < 0x20 || lead == 0x7f ||
         (lead == 0xc2 && static_cast<std::uint8_t>(character[1]) < 0xa0);
}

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

std::string printable(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const std::size_t length = utf8_length(bytes);
    const bool safe = length != 0 && !is_control(bytes);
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
