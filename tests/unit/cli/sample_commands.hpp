#pragma once

#include <string_view>
#include <vector>

#include "cli/arguments.hpp"

namespace bark {

// Parses a command line against the tests' own table: `read`, `write` and `topic create`.
[[nodiscard]] Arguments parse_line(const std::vector<std::string_view>& words,
                                   std::string_view program = "bark");

}  // namespace bark
