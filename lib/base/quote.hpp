#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace bark {

inline constexpr std::string_view utf8_mark = "\xef\xbb\xbf";  // of byte order

// The length of the well-formed UTF-8 character that `bytes` start with, or 0.
[[nodiscard]] std::size_t utf8_length(std::string_view bytes);
[[nodiscard]] bool is_utf8(std::string_view bytes);

// `text` must start with a well-formed character.
[[nodiscard]] char32_t first_code_point(std::string_view text);

// Whether a terminal would obey the character, or reorder the text around it, and not just show it.
[[nodiscard]] bool is_terminal_control(char32_t code);

// Text that is safe on one line of a terminal: control characters and bytes that are not UTF-8
// become \n, \t, \r or \xNN.
[[nodiscard]] std::string printable(std::string_view bytes);

// A user's text for a message: printable, in single quotes, and shortened if it is long.
[[nodiscard]] std::string quote(std::string_view bytes);

}  // namespace bark
