#include "base/quote.hpp"

#include <cstdint>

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

bool is_terminal_control(char32_t code) {
  const bool is_c0_or_c1 = code < 0x20 || (code >= 0x7f && code <= 0x9f);
  // The ranges are the line and paragraph separators and the bidirectional controls.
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
  constexpr std::size_t max_bytes = 256;
  return format("'{}{}'", printable(bytes.substr(0, max_bytes)),
                bytes.size() > max_bytes ? "..." : "");
}

}  // namespace bark
