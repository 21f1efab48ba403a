#pragma once

#include <memory>
#include <string_view>

#include "base/literal.hpp"

namespace bark {

// A regular expression in RE2's syntax, which takes time in proportion to the text. Text that is
// not UTF-8 is also tried as single bytes, so `.` and `\xff` match there. Safe from any thread.
class Regex {
 public:
  // Throws a usage error that says what is wrong with the pattern.
  explicit Regex(std::string_view pattern);

  // Whether any part of `text` matches.
  [[nodiscard]] bool occurs_in(std::string_view text) const {
    return required_.occurs_in(text) && (!engines_ || run_engines(text));
  }
  // Bytes that every match holds; empty if none are known.
  [[nodiscard]] const Literal& required() const { return required_; }
  // The size of the compiled program, which its memory and its slowest search follow.
  [[nodiscard]] int instructions() const;

 private:
  class Engines;

  [[nodiscard]] bool run_engines(std::string_view text) const;

  Literal required_;
  std::shared_ptr<const Engines> engines_;  // none if the pattern is only a literal
};

}  // namespace bark
