#include "json/parse.hpp"

#include <nlohmann/json.hpp>

#include "base/limits.hpp"
#include "json/field_path.hpp"
#include "json/write.hpp"
#include "support/checks.hpp"
#include "support/random.hpp"

namespace bark {
namespace {

constexpr std::string_view every_form =
    R"( {"id":-12.5e+3, "user" : {"name":"größe 日本語 🐕 and a long plain tail","id":0},)"
    "\r\n\t"
    R"("items":[true,false,null,[],{ },[ 1 , "\"\\\/\b\f\n\r\t\u00e9\ud83d\udc15" ]],"\u0069d":7})";

std::string mutated(Random& random) {
  constexpr std::string_view likely = "\"\\{}[]:, \n01-+.eEu\x1f\x7f\xc3\xa9\xed\xf4";
  std::string text(every_form);
  for (std::int64_t edits = random.between(0, 2); edits > 0; --edits) {
    const std::string byte(1, random.one_in(4) ? static_cast<char>(random.between(1, 255))
                                               : likely[random.next() % likely.size()]);
    text.replace(random.next() % text.size(), random.between(0, 2), random.one_in(3) ? "" : byte);
  }
  return text;
}

// Rebuilds the value by using only JsonValue and JsonChildren.
nlohmann::json rebuilt(JsonValue value) {
  Buffer scratch;
  if (value.kind() == JsonKind::string) return value.string(scratch);
  const bool is_object = value.kind() == JsonKind::object;
  if (!is_object && value.kind() != JsonKind::array) return nlohmann::json::parse(value.text());
  nlohmann::json result = is_object ? nlohmann::json::object() : nlohmann::json::array();
  for (const auto& [name, child] : JsonChildren(value)) {
    (is_object ? result[std::string(name.string(scratch))] : result.emplace_back()) =
        rebuilt(child);
  }
  return result;
}

// nlohmann/json refuses two things that the grammar allows: half a surrogate pair, and 1e999.
bool is_beyond_nlohmann(const std::string& text) {
  try {
    return nlohmann::json::parse(text).is_discarded();
  } catch (const nlohmann::json::exception& error) {
    const std::string_view reason = error.what();
    return reason.find("surrogate") != std::string::npos ||
           reason.find("overflow") != std::string::npos;
  }
}

std::string field_of(std::string_view path, std::string_view record) {
  const FieldLookup field = FieldPath::parse(path).find(record);
  if (field.error) return "not JSON";
  return std::string(field.value ? field.value->text() : "absent");
}

}  // namespace

TEST_CASE("the scanner agrees with nlohmann/json on mutated texts") {
  Random random;
  const FieldPath path = FieldPath::parse(".user.id");
  int accepted = 0;
  for (int round = 0; round < 4000; ++round) {
    const std::string text = mutated(random);
    CAPTURE(text);
    if (is_beyond_nlohmann(text)) continue;
    const std::optional<JsonValue> value = parse_json(text).value;
    REQUIRE(value.has_value() == nlohmann::json::accept(text));
    REQUIRE(path.find(text).error.has_value() != value.has_value());
    if (!value) continue;
    ++accepted;
    Buffer minified;
    value->minify_to(minified);
    const nlohmann::json expected = nlohmann::json::parse(text);
    REQUIRE(rebuilt(*value) == expected);
    REQUIRE(nlohmann::json::parse(minified.view()) == expected);
    REQUIRE(minified.view().find('\n') == std::string_view::npos);
  }
  CHECK(accepted > 1000);
}

TEST_CASE("if a path finds no nested field, a name with dots matches several of its steps") {
  CHECK(field_of("a.b", R"({"a.b":1})") == "1");
  CHECK(field_of("a.b", R"({"a\u002eb":1})") == "1");
  CHECK(field_of("a.b", R"({"a.b":1,"a":{"c":2}})") == "1");
  CHECK(field_of("a.b", R"({"a.b":1,"a":{"b":2}})") == "2");
  CHECK(field_of("a.b", R"({"a":{"b":2},"a.b":1})") == "2");
  CHECK(field_of("a.b.c", R"({"a":{"b.c":1}})") == "1");
  CHECK(field_of("a.b.c[1]", R"({"a.b":{"c":[0,1]}})") == "1");
  CHECK(field_of("a.b", R"({"a.bc":1,"a.b.c":2,"a.":3})") == "absent");
  CHECK(field_of(R"(a."b")", R"({"a.b":1})") == "absent");
  CHECK(field_of("a.b", R"({"a.b":1)") == "not JSON");
}

TEST_CASE("only the lenient dialect accepts NaN, Infinity and a byte-order mark") {
  const FieldPath path = FieldPath::parse("a");
  for (const std::string text :
       {R"({"a":1,"b":[NaN,Infinity,-Infinity]})", "\xef\xbb\xbf{\"a\":1}"}) {
    CAPTURE(text);
    CHECK(path.find(text).error);
    CHECK(path.find(text, JsonDialect::lenient).value.value().text() == "1");
  }
  for (const std::string text : {"[nan]", "[-NaN]", "[Inf]", "[NaN1]", "\xef\xbb", "-"}) {
    CHECK_MESSAGE(path.find(text, JsonDialect::lenient).error, text);
  }
}

TEST_CASE("a text cut at any byte is truncated, and nothing past the cut is read") {
  for (std::size_t size = 0; size < every_form.size(); ++size) {
    CAPTURE(size);
    const std::vector<char> exact(every_form.begin(), every_form.begin() + size);
    const JsonParse parsed = parse_json({exact.data(), size});
    CHECK_FALSE(parsed.value);
    CHECK(parsed.error.flaw == JsonFlaw::truncated);
    CHECK(parsed.error.position == size);
  }
}

TEST_CASE("an error has its kind and its position") {
  const auto check = [](const std::string& text, JsonFlaw flaw, std::size_t position) {
    CAPTURE(text);
    const JsonParse parsed = parse_json(text);
    CHECK_FALSE(parsed.value);
    CHECK(parsed.error.flaw == flaw);
    CHECK(parsed.error.position == position);
  };
  check(R"({"id":1,"x":tru,,]})", JsonFlaw::no_value, 12);
  check("{id:1}", JsonFlaw::no_name, 1);
  check(R"({"a" 1})", JsonFlaw::no_colon, 5);
  check(R"({"a":1])", JsonFlaw::no_object_end, 6);
  check("[1 2]", JsonFlaw::no_array_end, 3);
  check("[01]", JsonFlaw::bad_number, 1);
  check("[1.e3]", JsonFlaw::bad_number, 3);
  check(R"("\u12g4")", JsonFlaw::bad_escape, 5);
  check("\"a\tb\"", JsonFlaw::control_character, 2);
  check("\"\xed\xa0\x80\"", JsonFlaw::not_utf8, 1);
  check("{} {}", JsonFlaw::trailing_text, 3);
  check(std::string(1'000'000, '['), JsonFlaw::too_deep, max_json_depth);
  CHECK(parse_json(std::string(max_json_depth, '[') + std::string(max_json_depth, ']')).value);
  CHECK(parse_json_prefix(" [1] ,x").value.value().text() == "[1]");
}

TEST_CASE("halves of surrogate pairs stay distinct") {
  CHECK(JsonValue(R"("\ud800")").string_equals("\xed\xa0\x80"));
  CHECK(JsonValue(R"("\ud801\u0041")")
            .string_equals("\xed\xa0\x81"
                           "A"));
  CHECK(JsonValue(R"("\ud83d\udc15")").string_equals("🐕"));
  CHECK_FALSE(JsonValue(R"("\u00e9")").string_equals("\xc3"));
}

TEST_CASE("strings are written as nlohmann/json writes them") {
  Random random;
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    for (std::int64_t size = random.between(0, 70); size > 0; --size) {
      const std::string any(1, static_cast<char>(random.between(0, 127)));
      text += random.one_in(8) ? any : std::array{"\"", "\\", "a", "é"}[random.next() % 4];
    }
    Buffer out;
    append_json_string(out, text);
    REQUIRE(out.view() == nlohmann::json(text).dump());
  }
}

TEST_CASE("a path finds its field digit for digit, and the last of repeated names") {
  CHECK(field_of("id", every_form) == "7");
  CHECK(field_of(".user.id", every_form) == "0");
  CHECK(field_of("items[5][0]", every_form) == "1");
  CHECK(field_of(".items[6]", every_form) == "absent");
  CHECK(field_of(".id.more", every_form) == "absent");
  CHECK(field_of(".[1].sku", R"([{"sku":1},{"sku":123456789012345678901234}])") ==
        "123456789012345678901234");
  CHECK(field_of(R"(."a.b"["c]"])", R"({"a":{"b":1},"a.b":{"c]":1e999}})") == "1e999");
  CHECK(field_of(".", " null ") == "null");
  CHECK(field_of("a.b", R"({"a":{"b":1},"a":{}})") == "absent");
  CHECK(field_of("id", R"({"id":1,"x":tru})") == "not JSON");
}

TEST_CASE("a malformed path is a usage error") {
  for (const std::string path : {"", "a.", "a..b", "a[", "a[]", "a[-1]", "a[x]", "a[0]b", "\"a"}) {
    CAPTURE(path);
    check_fails(ErrorKind::usage, "is not a field path",
                [&] { static_cast<void>(FieldPath::parse(path)); });
  }
}

}  // namespace bark
