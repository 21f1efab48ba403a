#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/option.hpp"

// The only interface to CLI11. It includes nothing from lib/, so that it is seldom recompiled.
namespace bark {

struct ParsedWords {
  // By long name, one value for each time that the option was given.
  std::map<std::string_view, std::vector<std::string>> values;
  std::vector<std::string> operands;  // with the `--` that ended the options, if any
  std::string conflict;               // the message for a violated needs() or excludes(), if any
};

// `options` must be exactly those that occur in `words`, and none may lack its value. The others
// are left out because declaring them to CLI11 would slow every start.
[[nodiscard]] ParsedWords parse_words(std::vector<std::string> words,
                                      std::span<const Option* const> options);

}  // namespace bark
