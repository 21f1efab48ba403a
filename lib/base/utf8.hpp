#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

// Checks and converts UTF-8 with utfcpp. Overlong forms and surrogates are invalid.
namespace bark {

inline constexpr std::string_view utf8_mark = "\xef\xbb\xbf";  // the byte-order mark

constexpr bool is_ascii(char byte) { return static_cast<std::uint8_t>(byte) < 0x80; }
constexpr bool starts_code_point(char byte) {
  return (static_cast<std::uint8_t>(byte) & 0xc0U) != 0x80;
}

[[nodiscard]] bool is_utf8(std::string_view bytes);
// Returns the length of the first character, or 0 if that is invalid.
[[nodiscard]] std::size_t utf8_length(std::string_view bytes);
// Returns the length of the run of valid non-ASCII characters at the start of `bytes`.
[[nodiscard]] std::size_t non_ascii_run_length(std::string_view bytes);
// Shortens `text` to at most `max_bytes` without splitting a character.
[[nodiscard]] std::string_view utf8_prefix(std::string_view text, std::size_t max_bytes);

// `text` must start with a valid character.
[[nodiscard]] char32_t first_code_point(std::string_view text);
// Writes one to four bytes and returns their end. A lone surrogate is encoded like any other
// number.
char* put_utf8(char* out, std::uint32_t code_point);

}  // namespace bark
