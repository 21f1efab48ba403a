#include "text/escapes.hpp"

#include <charconv>
#include <cstdint>
#include <optional>

#include "base/error.hpp"
#include "base/quote.hpp"

namespace bark {
namespace {

// `escape` is what follows a backslash.
std::optional<char> escaped_byte(std::string_view escape) {
  const std::size_t named = std::string_view("ntr0\\").find(escape[0]);
  if (named != std::string_view::npos) return "\n\t\r\0\\"[named];
  if (escape[0] != 'x' || escape.size() < 3) return std::nullopt;
  std::uint8_t byte = 0;
  const char* const end = escape.data() + 3;
  if (std::from_chars(escape.data() + 1, end, byte, 16).ptr != end) return std::nullopt;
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
    const std::size_t length = text[i + 1] == 'x' ? 3 : 1;
    const std::optional<char> byte = escaped_byte(text.substr(i + 1));
    if (!byte) {
      fail(Fault::usage, R"(unknown escape {} in {}; the escapes are \n \t \r \0 \xNN and \\)",
           quote(text.substr(i, length + 1)), quote(text));
    }
    bytes += *byte;
    i += length;
  }
  return bytes;
}

}  // namespace bark
