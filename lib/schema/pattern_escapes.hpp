#pragma once

#include <string>
#include <string_view>

// Translates ECMA-262's escapes and character classes to RE2's syntax. Each function consumes one
// from the front of `rest`. Unknown syntax is returned unchanged, for RE2 to accept or reject.
namespace bark {

enum class EscapeContext { outside_class, inside_class };

[[nodiscard]] std::string consume_pattern_escape(std::string_view& rest, EscapeContext context);
[[nodiscard]] std::string consume_pattern_class(std::string_view& rest);
// Translates \uXXXX, a surrogate pair of those, or \u{X...}.
[[nodiscard]] std::string consume_unicode_escape(std::string_view& rest);

// Consumes `size` bytes, or all of `rest` if it is shorter.
std::string_view consume_bytes(std::string_view& rest, std::size_t size);

}  // namespace bark
