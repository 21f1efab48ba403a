#pragma once

#include <string>
#include <string_view>

// ECMA-262's escapes and character classes, in RE2's syntax. Each function takes one off the front
// of `rest`. What it does not know it returns unchanged, for RE2 to accept or refuse.
namespace bark {

enum class EscapePlace { outside_class, inside_class };

[[nodiscard]] std::string take_pattern_escape(std::string_view& rest, EscapePlace place);
[[nodiscard]] std::string take_pattern_class(std::string_view& rest);
// \uXXXX, a surrogate pair of those, or \u{X...}.
[[nodiscard]] std::string take_unicode_escape(std::string_view& rest);

// The first `size` bytes of `rest`, or all if it has fewer.
std::string_view take_pattern_bytes(std::string_view& rest, std::size_t size);

}  // namespace bark
