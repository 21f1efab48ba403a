#include "base/quote.hpp"
#include "base/suggest.hpp"
#include "base/trim.hpp"
#include "base/utf8.hpp"
#include "support/checks.hpp"

namespace bark {

TEST_CASE("text for a terminal has no control characters and no stray bytes") {
  CHECK(printable("größe 🐕") == "größe 🐕");
  CHECK(printable("a\x1b[2J\n\t\x7f") == "a\\x1b[2J\\n\\t\\x7f");
  CHECK(printable("\xc2\x9b\xff") == "\\xc2\\x9b\\xff");
}

TEST_CASE("overlong forms, surrogates and truncated characters are not UTF-8") {
  CHECK(is_utf8("plain text, then 日本語 and \xf4\x8f\xbf\xbf"));
  for (const char* text : {"\xc0\x80", "\xe0\x9f\xbf", "\xed\xa0\x80", "\xf4\x90\x80\x80",
                           "eight or more bytes \xe6\x97", "\x80"}) {
    CHECK_FALSE(is_utf8(text));
  }
}

TEST_CASE("a prefix never ends inside a character") {
  CHECK(utf8_prefix("a日本", 6) == "a日");
  CHECK(utf8_prefix("a日本", 7) == "a日本");
  CHECK(utf8_prefix("日", 2).empty());
}

TEST_CASE("splitting keeps empty parts, and trimming may leave nothing") {
  CHECK(split({}, ',').size() == 1);
  CHECK(split(",a,,b,", ',') == std::vector<std::string_view>{"", "a", "", "b", ""});
  CHECK(trimmed(" \ta b ", " \t") == "a b");
  CHECK(trimmed("  ", " ").empty());
}

TEST_CASE("a near miss gets a suggestion, and a far one gets none") {
  const std::vector<std::string> names{"orders", "tail", "retention.ms", "retention.bytes"};
  CHECK(did_you_mean("oders", names) == "; did you mean 'orders'?");
  CHECK(did_you_mean("tial", names) == "; did you mean 'tail'?");
  CHECK(did_you_mean("retention.byte", names) == "; did you mean 'retention.bytes'?");
  CHECK(did_you_mean("payments", names).empty());
}

}  // namespace bark
