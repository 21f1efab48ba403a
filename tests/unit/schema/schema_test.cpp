#include "schema/schema.hpp"

#include "base/limits.hpp"
#include "json/write.hpp"
#include "support/checks.hpp"

namespace bark {
namespace {

std::string verdict(std::string_view schema, std::string_view value) {
  return Schema::compile(schema).violation(value).value_or("valid");
}

void check_sorts(std::string_view schema, std::initializer_list<const char*> valid,
                 std::initializer_list<const char*> invalid) {
  INFO(std::string(schema));
  for (const std::string value : valid) CHECK_MESSAGE(verdict(schema, value) == "valid", value);
  for (const std::string value : invalid) {
    CHECK_MESSAGE(verdict(schema, value).find("which breaks") != std::string::npos, value);
  }
}

void check_refused(std::string_view schema, std::string_view words) {
  check_fails(ErrorKind::bad_input, words, [&] { static_cast<void>(Schema::compile(schema)); });
}

// Builds definitions 0 to `count`. All but the last are `link`, with @ replaced by a reference to
// the next.
std::string chain_of(int count, std::string_view link, std::string_view last) {
  std::string schema = R"({"$ref":"#/$defs/0","$defs":{)";
  for (int i = 0; i < count; ++i) {
    schema += format(R"("{}":)", i);
    for (const char byte : link) {
      schema += byte == '@' ? format(R"({{"$ref":"#/$defs/{}"}})", i + 1) : std::string(1, byte);
    }
    schema += ',';
  }
  return schema + format(R"("{}":{}}}}})", count, last);
}

std::string list_of(int count, const std::string& element) {
  std::string list = "[" + element;
  for (int i = 1; i < count; ++i) list += "," + element;
  return list + "]";
}

}  // namespace

TEST_CASE("a violation names the field's path, its value and the rule") {
  const std::string_view order = R"({"type":"object","required":["id"],"additionalProperties":false,
    "dependentRequired":{"a.b":["items"]},
    "properties":{"id":{"type":"integer"},"a.b":{"maxLength":1},"old":false,
      "items":{"items":{"required":["sku"],"properties":{"n":{"minimum":1}}}}}})";
  CHECK(verdict(order, R"({"id":1})") == "valid");
  CHECK(verdict(order, "[1, 2]") == R"(the value is [1,2], which breaks "type": "object")");
  CHECK(verdict(order, "{}") == R"(.id is missing, which breaks "required": ["id"])");
  CHECK(verdict(order, R"({"id":"7"})") == R"(.id is "7", which breaks "type": "integer")");
  CHECK(verdict(order, R"({"id":1,"items":[{"sku":1},{"sku":2,"n":0}]})") ==
        R"(.items[1].n is 0, which breaks "minimum": 1)");
  CHECK(verdict(order, R"({"id":1,"items":[{}]})").starts_with(".items[0].sku is missing"));
  CHECK(verdict(order, R"({"id":1,"a.b":"xy","items":[]})").starts_with(R"(."a.b" is "xy")"));
  CHECK(verdict(order, R"({"id":1,"a.b":"x"})") ==
        R"(.items is missing, which breaks the schema's .dependentRequired."a.b": ["items"])");
  CHECK(verdict(order, R"({"id":1,"old":2})") ==
        ".old is 2, which breaks the schema's .properties.old: false");
  CHECK(verdict(order, R"({"id":1,"\u001b":2})") ==
        R"(.\x1b is 2, which breaks "additionalProperties": false)");
  CHECK(verdict(order, R"({"id":1,})").starts_with("the value is not JSON: expected a member's"));
  CHECK(verdict(order, format(R"({{"id":"{}"}})", std::string(9999, 'x'))).size() < 200);
}

TEST_CASE("a schema's arithmetic is exact") {
  check_sorts(R"({"type":"integer"})", {"1.0", "1e2", "120e-1", "-0.0", "1e999"},
              {"1.5", "1e-999"});
  check_sorts(R"({"multipleOf":0.01})", {"19.99", "0", "1e308", "-0.070"}, {"19.999", "1e-3"});
  check_sorts(R"({"multipleOf":1024})", {"1e10", "1e999999999"}, {"1e9", "512"});
  check_sorts(R"({"multipleOf":3})", {"111111111111111111111111111111"}, {"1e999999999"});
  check_sorts(R"({"maximum":9007199254740992})", {"9007199254740992.0"}, {"9007199254740993"});
  check_sorts(R"({"enum":[1,{"a":[10],"b":"é"}]})", {"1.00", R"({"b":"\u00e9","a":[1e1]})"},
              {"true", R"("1")", R"({"a":[10]})"});
  check_sorts(R"({"uniqueItems":true})", {R"([1,"1",[1],true,[1,2],[12],10,0.1])"},
              {"[1,2,1.0]", "[0,-0]", R"([{"a":1,"b":2},{"b":2,"a":1}])"});
}

TEST_CASE("the keywords of 2020-12 are checked") {
  check_sorts(R"({"prefixItems":[{"type":"string"}],"items":{"type":"null"}})",
              {"[]", R"(["a",null])"}, {"[null]", R"(["a","b"])"});
  check_sorts(R"({"contains":{"const":1},"minContains":2,"maxContains":3})", {"[1,0,1]", "7"},
              {"[1]", "[1,1,1,1]"});
  check_sorts(R"({"contains":false,"minContains":0})", {"[]", "[1]"}, {});
  check_sorts(R"({"dependentSchemas":{"a":{"required":["b"]}}})", {"{}", R"({"a":1,"b":1})"},
              {R"({"a":1})"});
  check_sorts(R"({"$ref":"#/$defs/a~1b%20c","maximum":5,"$defs":{"a/b c":{"minimum":1}}})", {"3"},
              {"0", "6"});
  check_sorts(R"({"$id":"urn:t","type":"array","items":{"$ref":"urn:t#"}})", {"[[]]"}, {"[[1]]"});
}

TEST_CASE("annotations, a format and a byte-order mark change nothing") {
  check_sorts(
      "\xef\xbb\xbf"
      R"({"title":"t","format":"email","default":{"x":1},"type":"string"})",
      {R"("no address")"}, {"1"});
}

TEST_CASE("names and strings count by their characters, however they are spelt") {
  check_sorts(R"({"required":["id"],"properties":{"\u0069d":{"maxLength":1}}})",
              {R"({"i\u0064":"\ud83d\udc15"})", R"({"id":"é"})"}, {R"({"i\u0064":"ab"})"});
  check_sorts(R"({"pattern":"^[\\u0041-\\u0043]\\ud83d\\udc15\\\\u$"})", {R"("B🐕\\u")"},
              {R"("D🐕\\u")"});
}

TEST_CASE("of members with one name the last counts, in a small object or a large one") {
  for (const int others : {0, 15, 16, 40}) {
    std::string middle;
    for (int i = 0; i < others; ++i) middle += format(R"("m{}":0,)", i);
    const std::string schema =
        format(R"({{"properties":{{"a":{{"const":1}}}},"maxProperties":{}}})", others + 1);
    CHECK(verdict(schema, R"({"a":2,)" + middle + R"("a":1})") == "valid");
    CHECK(verdict(schema, R"({"a":1,)" + middle + R"("a":2})").starts_with(".a is 2"));
  }
}

TEST_CASE("what would not be checked is refused, with its keyword and its place") {
  check_refused(R"({"properties":{"a":{"unevaluatedProperties":false}}})",
                "at '.properties.a.unevaluatedProperties': bark does not check the keyword");
  check_refused(R"({"$defs":{"unused":{"requried":[]}}})", "did you mean 'required'?");
  check_refused(R"({"type":"strng"})", "did you mean 'string'?");
  check_refused(R"({"$ref":"other.json#/a"})", "at '.$ref': 'other.json#/a' is outside");
  check_refused(R"({"$ref":"#/$defs/none"})", "points to nothing");
  check_refused(R"({"$ref":"#name"})", "is an anchor");
  check_refused(R"({"items":{"$ref":"#","maxItems":1}})", "ignores 'maxItems' beside $ref");
  check_refused(R"({"items":{"$id":"urn:a","items":{"$ref":"#"}}})", "an inner $id");
  check_refused(R"x({"pattern":"(?=a)"})x", "at '.pattern'");
  check_refused(R"({"patternProperties":{"(":true}})", "at '.patternProperties.('");
  check_refused(R"({"$schema":"http://json-schema.org/draft-04/schema#"})", "is not a draft");
  check_refused(R"({"exclusiveMinimum":true})", "expected a number, not a boolean");
  check_refused(R"({"multipleOf":0})", "above 0");
  check_refused(R"({"minItems":-1})", "a whole number");
  check_refused(R"({"required":[1]})", "at '.required[0]'");
  check_refused(R"({"prefixItems":[],"additionalItems":false})", "beside prefixItems");
  check_refused("[]", "a schema is an object");
  check_refused("{\n\"type\":}", "not JSON: expected a value, on line 2");
  check_refused("{}" + std::string(max_schema_bytes, ' '), "over the limit");
}

TEST_CASE("a circular reference is refused unless it enters the value") {
  for (const char* schema :
       {R"({"$ref":"#"})", R"({"anyOf":[true,{"not":{"$ref":"#"}}]})",
        R"({"if":true,"else":{"$ref":"#"}})", R"({"dependencies":{"a":{"$ref":"#"}}})",
        R"({"$defs":{"a":{"$ref":"#/$defs/b"},"b":{"$ref":"#/$defs/a"}}})"}) {
    check_refused(schema, "a circular $ref");
  }
  const std::string_view tree = R"({"anyOf":[{"const":1},{"type":"array","items":{"$ref":"#"}}]})";
  const std::string open(max_json_depth, '[');
  const std::string close(max_json_depth, ']');
  CHECK(verdict(tree, open + "1" + close) == "valid");
  CHECK(verdict(tree, open + "2" + close).find("anyOf") != std::string::npos);
}

TEST_CASE("references that double at each step get the right result") {
  check_sorts(chain_of(200, R"({"allOf":[@,@]})", R"({"const":1})"), {"1"}, {"2"});
  check_sorts(chain_of(200, R"({"anyOf":[@,@]})", R"({"const":1})"), {"1"}, {"2"});
}

TEST_CASE("a check that would exhaust the stack or the time refuses the value, also under a not") {
  CHECK(verdict(chain_of(5000, R"({"not":@})", "true"), "1").find("nests too deeply") !=
        std::string::npos);
  const std::string schema = format(R"({{"allOf":{}}})", list_of(2000, R"({"minLength":0})"));
  const std::string wide =
      format(R"({{"not":{{"allOf":{}}}}})", list_of(2000, R"({"pattern":""})"));
  CHECK(verdict(schema, R"("short")") == "valid");
  CHECK(verdict(wide, '"' + std::string(mib, 'x') + '"').find("too many steps") !=
        std::string::npos);
}

TEST_CASE("a long string under a pattern, and a long list of unique items, are checked") {
  CHECK(verdict(R"({"pattern":"^(\\w|-)+$"})", '"' + std::string(300'000, 'x') + '"') == "valid");
  std::string list = "[0";
  for (int i = 1; i < 20'000; ++i) list += format(",{}", i);
  CHECK(verdict(R"({"uniqueItems":true})", list + "]") == "valid");
  CHECK(verdict(R"({"uniqueItems":true})", list + ",1e3]") != "valid");
}

TEST_CASE("a pattern means what it does in ECMA-262") {
  const auto check_pattern = [](std::string_view pattern, std::initializer_list<const char*> valid,
                                std::initializer_list<const char*> invalid) {
    Buffer quoted;
    append_json_string(quoted, pattern);
    check_sorts(bark::format(R"({{"pattern":{}}})", quoted.view()), valid, invalid);
  };
  check_pattern("^.+$", {R"("a.é")"}, {R"("a\rb")", R"("a\u2028")", R"("a\n")"});
  check_pattern("^[^]{1,3}[a-z]$", {R"("\n]a")"}, {R"("a")", R"("abcde")"});
  check_pattern("^(a[]|b)", {R"("b")"}, {R"("a")"});
  check_pattern(R"(^\s[\s-]\S[^\S]$)", {R"("\u00a0-é\ufeff")"}, {R"("  \u3000 ")"});
  check_pattern(R"(^(?<y>\d{4})\cJ[\b]$)", {R"("2024\n\b")"}, {R"("2024")"});
  check_pattern(R"(^\p{Letter}\p{Script=Greek}\P{gc=Nd}\p{ASCII}$)", {R"("éπ-a")"}, {R"("éπ1a")"});
  check_pattern(R"(^[\u{1F600}-\u{1F602}]$)", {R"("😁")"}, {R"("u")"});
  check_pattern(R"(^(?!\.)(?!.*\.\.)(?=.*@)[a-z.@]+$|^-$)", {R"("a.b@c")", R"("-")"},
                {R"(".a@c")", R"("a..b@c")", R"("abc")", R"("a@1")"});
  // pydantic's pattern for a Decimal.
  check_pattern(R"(^(?!^[-+.]*$)[+-]?0*\d*\.?\d*$)", {R"("-1.5")"}, {R"("-.")", R"("")"});
  // What only RE2 allows keeps its meaning.
  check_pattern(R"((?is)^a.[[:digit:]][]x][^]]\Q.\E\pL\z)", {R"("A\n1]y.é")"}, {R"("A\n1]].é")"});
  // Look-aheads further in: pydantic's for a Decimal of limited digits, and zod's for a duration.
  check_pattern(R"(^(?!^[-+.]*$)[+-]?0*(?:\d{0,3}$|(?=[\d.]{1,6}0*$)\d{0,3}\.\d{0,2}0*$))",
                {R"("-00123.4500")", R"("12")"}, {R"("1.234")", R"("1234")", R"(".")"});
  check_pattern(R"(^P(?:(\d+W)|(?!.*W)(?=\d|T\d)(\d+D)?(T(?=\d)(\d+H)?)?)$)",
                {R"("P2W")", R"("P1DT2H")"}, {R"("P")", R"("P1DT")", R"("m0cP")"});
  for (const char* pattern :
       {"a(?!b)", "^(?!b)?a", "^(a(?!b))+", "^(?=a(?!b))", "^a(?<=a)", "^a(?!^)"}) {
    check_refused(bark::format(R"({{"pattern":"{}"}})", pattern), "a look-ahead only in");
  }
  check_refused(R"x({"pattern":"(a)\\1"})x", "back-reference");
  check_refused(R"x({"pattern":"(a.){999999999}"})x", "is too long");
}

TEST_CASE("a repeat above 1,000 matches exactly its counts") {
  struct Repeat {
    std::string pattern;
    int least;
    int most;
  };
  for (const auto& [pattern, least, most] : {Repeat{"^.{1,2048}$", 1, 2048},
                                             {"^.{1001,}$", 1001, 9999},
                                             {"^a{1001,3001}?$", 1001, 3001},
                                             {"^(?:a{1,100}){2,20}$", 2, 2000},
                                             {"^a{2000}$", 2000, 2000}}) {
    const Schema schema = Schema::compile(bark::format(R"({{"pattern":"{}"}})", pattern));
    for (const int size : {0, 1, 2, 999, 1000, 1001, 1999, 2000, 2001, 2048, 2049, 3001, 3002}) {
      INFO(pattern, " on ", size);
      CHECK(schema.violation('"' + std::string(size, 'a') + '"').has_value() ==
            (size < least || size > most));
    }
  }
}

TEST_CASE("other tools' annotations are notes, and a misspelt or unchecked rule is refused") {
  check_sorts(R"({"x-owner":{"team":"a"},"connect.index":0,"confluent:tags":[],"id":"User",
    "discriminator":{"propertyName":"kind"},"example":1,"type":"string"})",
              {R"("a")"}, {"1"});
  check_refused(R"({"x-owner":"a","minimun":1})", "did you mean 'minimum'?");
  check_refused(R"({"properties.name":{}})", "does not check the keyword");
  check_refused(R"({"id":{"type":"string"}})", "does not check the keyword");
  check_refused(R"({"gt":1})", "use exclusiveMinimum");
  check_refused(R"({"owner":"a"})", "start its name with x-");
}

TEST_CASE("a keyword that the named draft lacks is refused, except in a schema that is stored") {
  for (const auto& [draft, keywords] :
       {std::pair{"draft-07", R"("prefixItems":[{"const":1}],"items":false)"},
        {"draft-07", R"("contains":{"const":2},"minContains":2)"},
        {"draft-06", R"("if":true,"then":false)"},
        {"draft/2019-09", R"("prefixItems":[{"const":1}])"},
        {"draft/2020-12", R"("items":[{"const":1}])"}}) {
    const std::string schema =
        bark::format(R"({{"$schema":"http://json-schema.org/{}/schema#",{}}})", draft, keywords);
    check_refused(schema, "which $schema names");
    CHECK(Schema::load(schema).violation("[2]").has_value());
  }
}

TEST_CASE("a large value deep under a recursive reference is scanned only a few times") {
  const std::string_view schema =
      R"({"properties":{"a":{"$ref":"#"}},"items":{"type":"string"},"not":{"const":{"a":1}}})";
  const std::string_view plain = R"({"properties":{"a":{"$ref":"#"}},"items":{"type":"string"}})";
  std::string open;
  for (int level = 0; level < 1000; ++level) open += R"({"a":)";
  const std::string array = "[\"" + std::string(2 * mib, 'x') + "\"";
  const std::string close = "]" + std::string(1000, '}');
  CHECK(verdict(plain, open + array + close) == "valid");
  CHECK(verdict(plain, open + array + ",7" + close)
            .ends_with(R"(... is 7, which breaks "type": "string")"));
  CHECK(verdict(schema, open + array + close).find("too many steps") != std::string::npos);
}

TEST_CASE("large objects are equal in any order") {
  const std::string text(1000, 'x');
  const auto pair = [&](int number) {
    return bark::format(R"([{{"a":"{0}","b":1}},{{"b":{1}.0,"a":"{0}"}}])", text, number);
  };
  CHECK(verdict(R"({"uniqueItems":true})", pair(1)) != "valid");
  CHECK(verdict(R"({"uniqueItems":true})", pair(2)) == "valid");
}

TEST_CASE("an object with more members than the limit is refused") {
  std::string object = R"({"":0)";
  for (int i = 0; i < 2'000'000; ++i) object += R"(,"":0)";
  CHECK(verdict(R"({"required":[""]})", object + "}").find("more than 2000000 members") !=
        std::string::npos);
}

}  // namespace bark
