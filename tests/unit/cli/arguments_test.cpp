#include <stdexcept>

#include "base/units.hpp"
#include "sample_commands.hpp"
#include "support/checks.hpp"
#include "support/random.hpp"

namespace bark {
namespace {

using Words = std::vector<std::string>;

void check_usage_error(const std::vector<std::string_view>& line, std::string_view words) {
  check_fails(ErrorKind::usage, words, [&] { return parse_line(line); });
}

void check_value_is_kept(const std::string& text) {
  CAPTURE(text);
  const std::string joined = "--value=" + text;
  const Arguments arguments = parse_line({"read", "-v", text, joined, "--value", text, "t", "-f"});
  if (!text.empty()) CHECK(parse_line({"read", "-fv" + text, "t"}).value("value") == text);
  CHECK(arguments.values("value") == Words(3, text));
  CHECK(arguments.operands() == Words{"t"});
  CHECK(arguments.has("follow"));
}

TEST_CASE("an option's value is the next word, byte for byte, whatever it looks like") {
  for (const char* text : {"", "-3d", "-10", "-f", "--", "--help", "[a,b]", "[]", "[[11]]", "=",
                           "{}", "%%", "++", "a,b", "'x'", "\"x\"", " a ", "a=b", "\xff\n"}) {
    check_value_is_kept(text);
  }
  Random random;
  constexpr std::string_view troublesome = "-=[],{}%+'\"\\ vf0";
  for (int round = 0; round < 500; ++round) {
    std::string text(random.between(0, 5), ' ');
    for (char& byte : text) byte = troublesome[random.next() % troublesome.size()];
    check_value_is_kept(text);
  }
}

TEST_CASE("operands keep their brackets, and a lone dash is one") {
  CHECK(parse_line({"read", "[ab]", "-", "", "++"}).operands() == Words{"[ab]", "-", "", "++"});
  CHECK(parse_line({"read", "[[11]]", "a="}).operands() == Words{"[[11]]", "a="});
}

TEST_CASE("short options may be joined, with a value at the end") {
  const Arguments arguments = parse_line({"read", "-0fn5", "-v:", "-Fo", "-2", "t"});
  CHECK(arguments.has("null"));
  CHECK(arguments.has("follow"));
  CHECK(arguments.value("lines") == "5");
  CHECK(arguments.value("value") == ":");
  CHECK(arguments.value("from") == "-2");
}

TEST_CASE("the last value wins, under any spelling") {
  CHECK(parse_line({"read", "t", "-o", "1", "--from=2", "--offset", "3"}).value("from") == "3");
  CHECK(parse_line({"read", "t"}).value("from") == std::nullopt);
}

TEST_CASE("a bare number is a count only for a command that declares so, and -0 never is") {
  CHECK(parse_line({"read", "-20", "t"}).value("lines") == "20");
  CHECK_FALSE(parse_line({"read", "-0", "t"}).has("lines"));
  check_usage_error({"write", "-20", "t"}, "unknown option '-2' in '-20'");
}

TEST_CASE("what follows -- is the child command, or else operands") {
  const Arguments arguments = parse_line({"read", "-v", "--", "t", "--", "grep", "-v", "--", "x"});
  CHECK(arguments.child() == Words{"grep", "-v", "--", "x"});
  CHECK(arguments.values("value") == Words{"--"});
  CHECK(parse_line({"write", "--", "-t", "--"}).operands() == Words{"-t", "--"});
  check_usage_error({"read", "t", "--"}, "followed by the command");
}

TEST_CASE("global options go before, between or after the words of a name") {
  const Arguments arguments = parse_line({"-d", "read", "topic", "-q", "create", "-d", "x"});
  CHECK(arguments.command().name == "topic create");
  CHECK(arguments.values("dir") == Words{"read", "x"});
  CHECK(arguments.has("quiet"));
}

TEST_CASE("the program's name may give the command") {
  CHECK(parse_line({"write"}, "/usr/bin/bark-read").operands() == Words{"write"});
  CHECK(parse_line({"write", "t"}, "/bark-read/bark-0.1").command().name == "write");
}

TEST_CASE("an error names the wrong word, and suggests what to type") {
  check_usage_error({"raed"}, "unknown command 'raed'; did you mean 'read'?");
  check_usage_error({"topic", "craete"}, "'topic craete'; did you mean 'create'?");
  check_usage_error({"create"}, "did you mean 'topic create'?");
  check_usage_error({""}, "unknown command ''");
  check_usage_error({"read", "--folow"}, "did you mean '--follow'?");
  check_usage_error({"read", "-quiet"}, "did you mean '--quiet'?");
  check_usage_error({"read", "--unheard-of"}, "see 'bark read --help'");
  check_usage_error({"read", "-fe"}, "'-e' in '-fe'; the end is the default");
  check_usage_error({"-f", "read"}, "go after its name");
  check_usage_error({"-P"}, "bark produce TOPIC");
  check_usage_error({"read", "t", "--follow=no"}, "--follow takes no value");
  check_usage_error({"read", "t", "-fn"}, "-n needs a value");
  check_usage_error({"write"}, "missing argument; usage: bark write TOPIC [FILE]");
  check_usage_error({"write", "a", "b", "c\n"}, "unexpected argument 'c\\n'");
}

TEST_CASE("a value that does not parse is reported with the name of its option") {
  const Arguments arguments = parse_line({"read", "t", "-v1k", "-v2k", "-n", "many"});
  CHECK(arguments.parsed("value", parse_size) == 2048);
  CHECK(arguments.parsed_all("value", parse_size) == std::vector<std::int64_t>{1024, 2048});
  CHECK(arguments.parsed("from", parse_size) == std::nullopt);
  check_fails(ErrorKind::usage, "--lines: ", [&] { return arguments.integer("lines", 0, 9); });
}

TEST_CASE("options can exclude and need each other") {
  CHECK_NOTHROW(static_cast<void>(parse_line({"read", "t", "--whole", "-f"})));
  CHECK_NOTHROW(static_cast<void>(parse_line({"read", "t", "--wait", "-o", "1"})));
  CHECK_NOTHROW(static_cast<void>(parse_line({"read", "t", "-20", "--wait"})));
  check_usage_error({"read", "t", "--whole", "-f0"}, "--whole cannot be used with --null");
  check_usage_error({"read", "t", "-f0", "--whole"}, "--whole cannot be used with --null");
  check_usage_error({"read", "t", "--wait", "-f"}, "--wait needs --lines or --from");
}

TEST_CASE("asking for an undeclared option is a logic error") {
  const Arguments arguments = parse_line({"topic", "create"});
  CHECK_FALSE(arguments.has_if_declared("follow"));
  CHECK_THROWS_AS(static_cast<void>(arguments.has("follow")), std::logic_error);
}

}  // namespace
}  // namespace bark
