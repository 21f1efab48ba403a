#pragma once

#include <string>
#include <string_view>

namespace bark {

// The bytes that a typed delimiter stands for, with \n \t \r \\ \xNN and printf's one to three
// octal digits replaced. A backslash at the very end is itself; any other escape is a usage error.
[[nodiscard]] std::string parse_escapes(std::string_view text);

}  // namespace bark
