#pragma once

#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include "base/regex.hpp"

namespace bark {

// How a pattern is read. `ecma` also takes RE2's own syntax, where that is no valid ECMA-262.
enum class PatternSyntax { ecma, re2 };

// A JSON Schema pattern, checked by RE2 in linear time. Safe from any thread.
class SchemaPattern {
 public:
  // RE2 has no look-ahead, and no repeat above 1,000. So a pattern becomes alternatives, each of
  // which is several tests of the whole text.
  struct Test {
    Regex regex;
    bool must_match = true;
  };
  struct Alternative {
    std::vector<Test> tests;
    std::int64_t least_length = 0;  // in code points
    std::int64_t most_length = std::numeric_limits<std::int64_t>::max();
  };

  // Throws an Error that says what is wrong with the pattern.
  SchemaPattern(std::string_view pattern, PatternSyntax syntax);

  [[nodiscard]] bool occurs_in(std::string_view text) const;
  // The most times that occurs_in() searches the text.
  [[nodiscard]] int searches() const { return searches_; }
  [[nodiscard]] std::int64_t instructions() const;

 private:
  std::vector<Alternative> alternatives_;
  int searches_ = 0;
};

[[nodiscard]] std::int64_t count_code_points(std::string_view text);

}  // namespace bark
