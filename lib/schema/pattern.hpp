#pragma once

#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include "base/regex.hpp"

namespace bark {

// How a pattern is read. `ecma` also takes RE2's own syntax, where that is no valid ECMA-262.
enum class PatternSyntax { ecma, re2 };

// A JSON Schema pattern, checked by RE2. Safe from any thread.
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
    // The look-aheads that are not at the start. If there are any, each is tried at every position,
    // and the last of `tests` reads the text in a tagged form: before each character, "m0" to "m9"
    // for the look-aheads that hold there, and then "c".
    std::vector<Test> inner_look_aheads;
    std::int64_t least_length = 0;  // in code points
    std::int64_t most_length = std::numeric_limits<std::int64_t>::max();
  };

  // Throws an Error that says what is wrong with the pattern.
  SchemaPattern(std::string_view pattern, PatternSyntax syntax);

  [[nodiscard]] bool occurs_in(std::string_view text) const;
  // The most times that occurs_in() searches a text of this size.
  [[nodiscard]] std::int64_t searches(std::int64_t bytes) const;
  [[nodiscard]] std::int64_t instructions() const;

 private:
  std::vector<Alternative> alternatives_;
};

// Throws an Error that says what is wrong with the pattern.
[[nodiscard]] std::vector<SchemaPattern::Alternative> translate_ecma_pattern(
    std::string_view pattern);

[[nodiscard]] std::int64_t count_code_points(std::string_view text);

}  // namespace bark
