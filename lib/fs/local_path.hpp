#pragma once

#include <string>
#include <string_view>

namespace bark {

// Checks a folder's name as a user typed it. Throws a usage error for text that was meant as
// something else and would silently become a local folder: a URL, scp's HOST:PATH, HOST:PORT, "-",
// or an unexpanded ~. A leading "./" makes any name acceptable.
[[nodiscard]] std::string parse_local_path(std::string_view text);

}  // namespace bark
