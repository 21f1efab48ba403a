#pragma once

#include <string>
#include <string_view>

#include "base/message.hpp"
#include "base/quote.hpp"
#include "base/regex.hpp"
#include "filter/test_result.hpp"

namespace bark {

// The regular expression of --grep, or of --where with ~. It also tells when a carriage return or a
// byte-order mark has come between an anchor and the text. Safe from any thread.
class Grep {
 public:
  // Throws a usage error that says what is wrong with the pattern.
  explicit Grep(std::string_view pattern);

  [[nodiscard]] const Regex& regex() const { return regex_; }
  // Whether a verdict can be doubtful.
  [[nodiscard]] bool is_anchored() const { return anchors_start_ || anchors_end_; }

  [[nodiscard]] TestResult test(std::string_view text) const {
    const bool passes = regex_.occurs_in(text);
    if ((anchors_end_ && text.ends_with('\r')) || (anchors_start_ && text.starts_with(utf8_mark))) {
      return test_stripped(text, passes);
    }
    return {passes};
  }

  // The cause of an obstacle that test() gave, and what to write.
  [[nodiscard]] static Message explain(Obstacle obstacle);

 private:
  [[nodiscard]] TestResult test_stripped(std::string_view text, bool passes) const;

  Regex regex_;
  // An anchor counts only if the pattern does not itself mention the bytes that get in its way.
  bool anchors_start_;
  bool anchors_end_;
};

}  // namespace bark
