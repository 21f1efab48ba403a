#pragma once

#include <string_view>
#include <vector>

// Wraps Boost.Algorithm for string views, so that only one file compiles its headers.
namespace bark {

// Removes the bytes that are in `unwanted` from both ends.
[[nodiscard]] std::string_view trimmed(std::string_view text, std::string_view unwanted);

// Empty parts are kept, so empty text has one part.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);

}  // namespace bark
