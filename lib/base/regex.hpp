#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "base/literal.hpp"

namespace bark {

// A regular expression in RE2's syntax, which takes time in proportion to the text. Text that is
// not UTF-8 is also tried as single bytes, so `.` and `\xff` match there. Safe from any thread.
class Regex {
 public:
  // Throws a usage error that says what is wrong with the pattern.
  explicit Regex(std::string_view pattern) : Regex(pattern, pattern) {}
  // For a pattern that was translated from what the user wrote, which the error then quotes.
  Regex(std::string_view pattern, std::string_view as_written);

  // Whether any part of `text` matches.
  [[nodiscard]] bool occurs_in(std::string_view text) const {
    return may_occur_in(text) && (!engines_ || run_engines(text));
  }
  // A quick test, false only if no slice of `bytes` could match.
  [[nodiscard]] bool may_occur_in(std::string_view bytes) const {
    auto clue = clues_.begin();
    while (clue != clues_.end() && !clue->occurs_in(bytes)) ++clue;
    return clue != clues_.end();
  }
  // Bytes that every match holds; empty if none are known.
  [[nodiscard]] std::string required() const { return clues_.size() == 1 ? clues_[0].bytes() : ""; }
  // The size of the compiled program, which its memory and its slowest search follow.
  [[nodiscard]] int instructions() const;

 private:
  class Engines;

  [[nodiscard]] bool run_engines(std::string_view text) const;

  std::vector<Literal> clues_;              // every match holds one of these
  std::shared_ptr<const Engines> engines_;  // none if the pattern is only literals
};

}  // namespace bark
