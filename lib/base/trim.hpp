#pragma once

#include <algorithm>
#include <string_view>

namespace bark {

// The text without any of the bytes of `unwanted` at either end.
[[nodiscard]] inline std::string_view trimmed(std::string_view text, std::string_view unwanted) {
  text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
  return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

}  // namespace bark
