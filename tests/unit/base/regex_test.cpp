#include "base/regex.hpp"

#include <array>
#include <vector>

#include "support/checks.hpp"
#include "support/random.hpp"

namespace bark {
namespace {

template <std::size_t Count>
std::string drawn_from(const std::array<const char*, Count>& pieces, std::int64_t most,
                       Random& random) {
  std::string text;
  for (std::int64_t size = random.between(0, most); size > 0; --size) {
    text += pieces[random.next() % Count];
  }
  return text;
}

}  // namespace

TEST_CASE("a literal is found exactly where string::find finds it") {
  Random random;
  constexpr std::array letters{"a", "b", "\xff"};
  for (int round = 0; round < 10'000; ++round) {
    const std::string wanted = drawn_from(letters, 7, random);
    const std::string text = drawn_from(letters, 90, random);
    const std::vector<char> exact(text.begin(), text.end());
    INFO(wanted, " in ", text);
    REQUIRE(Literal(wanted).occurs_in({exact.data(), exact.size()}) ==
            (text.find(wanted) != std::string::npos));
  }
}

TEST_CASE("the literal prefilter never changes whether a pattern matches") {
  Random random;
  constexpr std::array pieces{"a",    "b",     "ab", "é", "\\.", ".",   "*",    "+",
                              "?",    "{0}",   "^",  "$", "|",   "\\d", "[ab]", "(a)",
                              "(?i)", "\\x61", "]",  "{", "\\|", "[|]", "(a|b)"};
  constexpr std::array letters{"a", "b", "A", "é", ".", "1", "]", "|", "\xff"};
  for (int round = 0; round < 3000; ++round) {
    const std::string pattern = drawn_from(pieces, 5, random);
    // In a group, all of the pattern is left to RE2.
    std::optional<Regex> grouped;
    if (error_of([&] { grouped.emplace("(?:" + pattern + ")"); })) continue;
    const Regex regex(pattern);
    for (int i = 0; i < 10; ++i) {
      const std::string text = drawn_from(letters, 6, random);
      INFO(pattern, " in ", text);
      REQUIRE(regex.occurs_in(text) == grouped.value().occurs_in(text));
    }
  }
}

TEST_CASE("a pattern reads text by characters, and other bytes one by one") {
  CHECK(Regex("^.$").occurs_in("é"));
  CHECK_FALSE(Regex("^..$").occurs_in("é"));
  CHECK(Regex("a.*b").occurs_in("a\xff\xfe-b"));
  CHECK(Regex("\\xff\\x00").occurs_in(std::string_view("\xff\0", 2)));
  CHECK(Regex("(?i)É").occurs_in("\xff é"));
  CHECK(Regex("\xff+z").occurs_in("\xff\xffz"));
  CHECK(Regex("\\xffab|\\xffcd")
            .occurs_in("-\xff"
                       "cd"));
  check_fails(ErrorKind::usage, "missing )", [] { Regex("(a"); });
}

}  // namespace bark
