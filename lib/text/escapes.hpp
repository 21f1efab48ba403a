#pragma once

#include <string>
#include <string_view>

namespace bark {

// Replaces \n \t \r \\ \xNN and printf's one to three octal digits with their bytes. A final
// backslash is literal, and any other escape is a usage error.
[[nodiscard]] std::string parse_escapes(std::string_view text);

}  // namespace bark
