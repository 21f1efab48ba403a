#pragma once

#include "support/checks.hpp"
#include "support/parsed_input.hpp"

namespace bark {

// Parses `bytes` in parts of many sizes, and checks the result each time. For a bad line, the
// expected text need only be a prefix.
inline void check_input(std::string_view bytes, const InputOptions& options,
                        const std::vector<std::string>& expected, const SinkLimits& limits = {}) {
  CAPTURE(bytes.substr(0, 200));
  for (std::size_t size = 1; size <= bytes.size() + 1; size += 1 + size / 16) {
    CAPTURE(size);
    const std::vector<std::string> seen =
        parse_in_parts(bytes, options, limits, [&] { return size; });
    for (std::size_t i = 0; i < std::min(seen.size(), expected.size()); ++i) {
      const bool bad = expected[i][expected[i].find_first_of(":!")] == '!';
      REQUIRE((bad ? seen[i].substr(0, expected[i].size()) : seen[i]) == expected[i]);
    }
    REQUIRE(seen.size() == expected.size());
  }
}

}  // namespace bark
