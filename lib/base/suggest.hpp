#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bark {

// Returns "; did you mean 'orders'?" for the candidate nearest to `typed`, or "" if none is near.
[[nodiscard]] std::string did_you_mean(std::string_view typed,
                                       const std::vector<std::string>& candidates);

}  // namespace bark
