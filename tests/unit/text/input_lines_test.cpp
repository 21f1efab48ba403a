#include "support/random.hpp"
#include "unit/text/input_checks.hpp"

namespace bark {
namespace {

using namespace std::string_literals;

enum class ByteOrder { little, big };

template <class Unit>
std::string wide_bytes(std::basic_string_view<Unit> text, ByteOrder order) {
  std::string bytes;
  for (const Unit unit : text) {
    for (std::size_t i = 0; i < sizeof unit; ++i) {
      bytes += static_cast<char>(unit >> 8 * (order == ByteOrder::big ? sizeof unit - 1 - i : i));
    }
  }
  return bytes;
}

// Drains the parser, and counts its records and bad lines.
std::size_t count_ready(InputParser& parser) {
  std::size_t count = 0;
  while (const auto run = parser.next()) count += run->records.size() + (run->bad ? 1 : 0);
  return count;
}

TEST_CASE("plain lines are bytes") {
  check_input("a\n\n{{x}}\r\nz", {}, {"1:~|a", "2:~|", "3:~|{{x}}\r", "4:~|z"});
  check_input("\xef\xbb\xbf\0\xff\n"s, {}, {"1:~|\xef\xbb\xbf\0\xff"s});
  check_input("", {}, {});
  check_input("\n", {}, {"1:~|"});
}

TEST_CASE("a delimiter may have any length, and may overlap itself") {
  check_input("a\0b\n\0"s, {.delimiter = "\0"s}, {"1:~|a", "2:~|b\n"});
  check_input("a<<b<<>c<<><<>d<<", {.delimiter = "<<>"}, {"1:~|a<<b", "2:~|c", "3:~|", "4:~|d<<"});
  check_input("xaaay", {.delimiter = "aa"}, {"1:~|x", "2:~|ay"});
}

TEST_CASE("an input that is read whole is one record, even if it is empty") {
  check_input("a\r\n\nb\n", {.delimiter = ""}, {"1:~|a\r\n\nb\n"});
  check_input("", {.delimiter = ""}, {"1:~|"});
  check_input("\xef\xbb\xbfx\r\n\r\n", {.delimiter = "", .text = true}, {"1:~|x\n\n"});
}

TEST_CASE("more lines than a run holds keep their order and numbers") {
  std::string bytes;
  std::vector<std::string> expected;
  for (int line = 1; line <= 600; ++line) {
    bytes += line % 256 == 0 ? "x\n" : "k:v\n";
    expected.push_back(std::to_string(line) + (line % 256 == 0 ? "!there is no ':'" : ":k|v"));
  }
  check_input(bytes, {.key_delimiter = ":"}, expected);
}

TEST_CASE("a line is split at its first key delimiter") {
  check_input("a::1::2\nb::\n::3\nc:4\n", {.key_delimiter = "::"},
              {"1:a|1::2", "2:b|", "3:|3", "4!there is no '::'"});
  check_input("a:\nb:null\n", {.key_delimiter = ":", .tombstones = true}, {"1:a|~", "2:b|null"});
}

TEST_CASE("the key, time and headers of the options apply to every record") {
  check_input("x\n\n",
              {.tombstones = true,
               .key = "k",
               .timestamp = Timestamp{5},
               .headers = {{"h", "1"}, {"h", std::nullopt}}},
              {"1:k|x h=1 h=~ @5", "2:k|~ h=1 h=~ @5"});
}

TEST_CASE("a record has the time of the read that completed it") {
  const InputOptions options;
  InputParser parser(options, {});
  parser.feed("a\nb", Timestamp{1});
  CHECK(parser.next().value().records[0].timestamp == Timestamp{1});
  CHECK(!parser.next());
  parser.feed("\n", Timestamp{2});
  CHECK(parser.next().value().records[0].timestamp == Timestamp{2});
}

TEST_CASE("text is the same however it was saved") {
  const std::vector<std::string> records{"1:é|1", "3:b|𝄞 上"};
  const InputOptions options{.key_delimiter = ":"};
  for (const char* saved :
       {"é:1\n\nb:𝄞 上", "\xef\xbb\xbfé:1\r\n \t\r\nb:𝄞 上\r\n\r\n", "é:1\r\rb:𝄞 上\r",
        "é:1\n\n\xef\xbb\xbf"
        "b:𝄞 上\r"}) {
    check_input(saved, options, records);
  }
  for (const ByteOrder order : {ByteOrder::little, ByteOrder::big}) {
    check_input(wide_bytes<char16_t>(u"\ufeffé:1\r\n\r\nb:𝄞 上\r\n", order), options, records);
    check_input(wide_bytes<char16_t>(u"é:1\n\nb:𝄞 上", order), options, records);
    check_input(wide_bytes<char32_t>(U"\ufeffé:1\n\nb:𝄞 上\n", order), options, records);
    check_input(wide_bytes<char16_t>(u"\nΩ:β\n", order), options, {"2:Ω|β"});
    check_input(wide_bytes<char16_t>(u"a:1", order), options, {"1:a|1"});
  }
}

TEST_CASE("zeros and carriage returns that are data stay data") {
  check_input("k:\1\0\2\0\3\0\nm:x\n"s, {.key_delimiter = ":"}, {"1:k|\1\0\2\0\3\0"s, "2:m|x"});
  check_input("a\0b\0"s, {.key_delimiter = "\0"s}, {"1:a|b\0"s});
  check_input("a\rb\nc\rd\n", {.text = true}, {"1:~|a\rb", "2:~|c\rd"});
  check_input("a:\r\n\0"s, {.delimiter = "\0"s, .key_delimiter = ":"}, {"1:a|\r\n"});
  check_input("a\r\n\r\nb\r\nc", {.delimiter = "\n\n", .text = true}, {"1:~|a", "2:~|b\nc"});
}

TEST_CASE("malformed UTF-16 or UTF-32 loses nothing") {
  check_input("\xff\xfe\x00\xd8x\0y"s, {.text = true}, {"1:~|\xed\xa0\x80xy"});
  check_input("\xfe\xff\xdc\x00\0x\xd8\x01y"s, {.text = true}, {"1:~|\xed\xb0\x80x\xed\xa0\x81y"});
  check_input("\xff\xfe\0\0\0\xd8\0\0\0\0\x11\0x\0\0\0y"s, {.text = true},
              {"1:~|\xed\xa0\x80\xf4\x90\x80\x80xy"});
}

TEST_CASE("a complete first line is available at once, whatever the options") {
  for (const InputOptions& options :
       {InputOptions{}, InputOptions{.text = true}, InputOptions{.key_delimiter = ":"},
        InputOptions{.envelopes = true}, InputOptions{.key_field = FieldPath::parse("k")}}) {
    for (const char* line : {"a\n", "{\"k\":1}\n", "{\"k\":1}\r\n", "[1]\n"}) {
      InputParser parser(options, {});
      parser.feed(line, parsing_time);
      CHECK(count_ready(parser) == 1);
    }
  }
}

TEST_CASE("a line over the limit is bad, and the next is read") {
  const SinkLimits limits{.record_bytes = 4};
  check_input("1234\n12345\nok\n123456789", {},
              {"1:~|1234", "2!the record is larger", "3:~|ok", "4!"}, limits);
  check_input("1234<>1234567<<>ok", {.delimiter = "<>"}, {"1:~|1234", "2!", "3:~|ok"}, limits);
  check_input("12::34\n", {.key_delimiter = "::"}, {"1:12|34"}, limits);
  check_input("12\n45", {.delimiter = ""}, {"1!the record is larger"}, limits);
}

TEST_CASE("an endless record is refused once, at the limit, and is not held") {
  const InputOptions options{.key_field = FieldPath::parse("k")};
  for (const char* start : {"", R"([{"k":")", "{\n\"k\":\""}) {
    InputParser parser(options, {.record_bytes = 1000});
    parser.feed(start + std::string(100 * kib, 'x'), parsing_time);
    CHECK(count_ready(parser) == 1);
    const char* const first_room = parser.room().data();
    for (int read = 0; read < 8; ++read) {
      std::ranges::fill(parser.room(), 'x');
      parser.commit(parser.room().size(), parsing_time);
      CHECK(count_ready(parser) == 0);
      CHECK(parser.room().data() == first_room);
    }
  }
}

TEST_CASE("any split of any input gives the same records") {
  const std::vector<std::string> tokens{
      "\n",
      "\n",
      "\r",
      "\r\n",
      " ",
      ":",
      ",",
      "{",
      "}",
      "[",
      "]",
      "\"",
      "\\",
      "a",
      "\0"s,
      "\xff\xfe",
      "\xfe\xff",
      "\xef\xbb\xbf",
      "\xd8",
      "\xdc",
      "\"k\":",
      "{\"k\":1}",
      R"({"payload":"x"})",
  };
  const std::vector<InputOptions> kinds{{},
                                        {.delimiter = "a:a"},
                                        {.delimiter = "", .text = true},
                                        {.text = true},
                                        {.envelopes = true},
                                        {.key_delimiter = ":"},
                                        {.key_field = FieldPath::parse("k")}};
  Random random;
  for (int round = 0; round < 2000; ++round) {
    std::string bytes;
    for (auto left = random.between(0, 24); left > 0; --left)
      bytes += tokens[random.next() % tokens.size()];
    CAPTURE(bytes);
    const SinkLimits limits{.record_bytes = static_cast<std::size_t>(random.between(1, 40))};
    for (const InputOptions& options : kinds) {
      REQUIRE(parse_in_parts(bytes, options, limits, [&] { return random.between(1, 4); }) ==
              parse_in_parts(bytes, options, limits, [&] { return bytes.size(); }));
    }
  }
}

}  // namespace
}  // namespace bark
