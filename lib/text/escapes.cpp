#include "text/escapes.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>

#include "base/error.hpp"
#include "base/quote.hpp"

namespace bark {
namespace {

// `rest` follows a backslash. Returns how many of its bytes belong to the escape.
std::size_t escape_length(std::string_view rest) {
  if (rest[0] == 'x') return 3;
  return std::clamp<std::size_t>(std::min(rest.find_first_not_of("01234567"), rest.size()), 1, 3);
}

// `escape` is what follows a backslash.
std::optional<char> escaped_byte(std::string_view escape) {
  const std::size_t named = std::string_view("ntr\\").find(escape[0]);
  if (named != std::string_view::npos) return "\n\t\r\\"[named];
  const bool is_hex = escape[0] == 'x';
  if (is_hex && escape.size() < 3) return std::nullopt;
  std::uint8_t byte = 0;
  const char* const end = escape.data() + escape.size();
  const auto read = std::from_chars(escape.data() + (is_hex ? 1 : 0), end, byte, is_hex ? 16 : 8);
  if (read.ptr != end || read.ec != std::errc()) return std::nullopt;
  return static_cast<char>(byte);
}

}  // namespace

std::string parse_escapes(std::string_view text) {
  std::string bytes;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\' || i + 1 == text.size()) {
      bytes += text[i];
      continue;
    }
    const std::size_t length = escape_length(text.substr(i + 1));
    const std::optional<char> byte = escaped_byte(text.substr(i + 1, length));
    if (!byte) {
      fail(ErrorKind::usage,
           R"(unknown escape {} in {}; the escapes are \n \t \r \\ \xNN, and \0 to \377 in octal)",
           quote(text.substr(i, length + 1)), quote(text));
    }
    bytes += *byte;
    i += length;
  }
  return bytes;
}

}  // namespace bark
