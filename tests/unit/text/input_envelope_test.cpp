#include "support/random.hpp"
#include "text/formatter.hpp"
#include "unit/text/input_checks.hpp"

namespace bark {
namespace {

void check_envelope(std::string_view text, const std::string& expected) {
  check_input(text, {.envelopes = true, .keep_partition = true}, {"1" + expected});
}

NullableBytes random_envelope_field(Random& random, RecordStore& store) {
  constexpr std::array<std::string_view, 10> parts{
      "a", "\"", "\\", "\n", "\r", "é", "\x01", "null", R"({"a":1})", "\xef\xbb\xbf"};
  if (random.one_in(6)) return std::nullopt;
  if (random.one_in(3)) return store.keep(random.bytes(random.between(0, 40)));
  std::string text;
  for (auto left = random.between(0, 12); left > 0; --left)
    text += parts.at(random.next() % parts.size());
  return store.keep(text);
}

TEST_CASE("an envelope needs only a payload") {
  check_envelope(R"({"payload":"a\n\ud834\udd1e"})", ":~|a\n𝄞");
  check_envelope(R"({"payload":null,"key":"","ts":null,"headers":null,"partition":null})", ":|~");
  check_envelope(R"({"value":"v","timestamp":5,"partition":2,"more":[1]})", ":~|v @5 #2");
  check_envelope(R"({"value":"v","ts":500.00,"partition":"10"})", ":~|v @500 #10");
  check_input(R"({"value":"v","partition":"n/a"})", {.envelopes = true}, {"1:~|v"});
  check_envelope(R"({"pay\u006coad":"v","ts":"2026-01-01T00:00:00Z"})", ":~|v @1767225600000");
}

TEST_CASE("a payload or a key that is no string is stored as its JSON text") {
  check_envelope(R"({"key":{"a":1},"payload":[1.50, 1e999]})", R"(:{"a":1}|[1.50, 1e999])");
  check_envelope(R"({"payload":123456789012345678901234})", ":~|123456789012345678901234");
  const std::string deepest = std::string(max_json_depth, '[') + std::string(max_json_depth, ']');
  check_envelope(R"({"payload":)" + deepest + "}", ":~|" + deepest);
}

TEST_CASE("headers keep their order, repeats and nulls") {
  check_envelope(R"({"headers":["h","1","h","2","n",null],"payload":""})", ":~| h=1 h=2 n=~");
  check_envelope(R"({"headers":{"h":"\t","h":2,"n":null},"payload":""})", ":~| h=\t h=2 n=~");
  check_envelope(R"({"headers":["aA==","/w=="],"headers_encoding":"base64","payload":""})",
                 ":~| h=\xff");
}

TEST_CASE("the bytes that kcat leaves unescaped are kept") {
  check_envelope(
      "{\"tstype\":\"unknown\",\"ts\":-1,\"broker\":1,\"key\":\"\xff\",\"payload\":"
      "\"\\u0001\xc3\"}",
      ":\xff|\x01\xc3 @-1");
  check_envelope("{\"headers\":[\"\xff\",\"1\",\"h\",\"\xfe\"],\"payload\":\"\"}",
                 ":~| \xff=1 h=\xfe");
  check_envelope("{\"payload\":\xff}", "!invalid JSON: expected a value, at '\\xff}'");
}

TEST_CASE("a bad envelope is refused with its cause") {
  check_envelope(R"({"id":1})", R"(!the envelope has no "payload")");
  check_envelope(R"("text")", "!expected an envelope");
  check_envelope(R"({"payload":"a"} x)", "!invalid JSON: more text");
  check_envelope(R"({"payload":"a","value":"b"})", "!the envelope gives 'value' a second time");
  check_envelope(R"({"payload":"!","payload_encoding":"base64"})",
                 "!'!' is not a string in base64");
  check_envelope(R"({"payload":"a","payload_encoding":"hex"})", R"(!unknown encoding "hex")");
  check_envelope(R"({"payload":null,"payload_error":"x"})", "!the envelope's writer could not");
  check_envelope(R"({"payload":"","headers":["a"]})", R"(!"headers" ends with a name)");
  check_envelope(R"({"payload":"","headers":[null,"a"]})", "!a header's name is null");
  check_envelope(R"({"payload":"","headers":"a"})", R"(!"headers" is a string)");
  check_envelope(R"({"payload":"","ts":1.5})", "!the timestamp '1.5'");
  check_envelope(R"({"payload":"","ts":-2})", "!the timestamp '-2'");
  check_envelope(R"({"payload":"","partition":4294967296})", "!'4294967296' is not a partition");
}

TEST_CASE("options override an envelope, and add to its headers") {
  const std::string_view text =
      R"({"key":"a","ts":1,"partition":3,"headers":["h","1"],"payload":"{\"id\":\"\\u0062\"}"})";
  check_input(text,
              {.envelopes = true, .key = "k", .timestamp = Timestamp{2}, .headers = {{"g", "2"}}},
              {R"(1:k|{"id":"\u0062"} h=1 g=2 @2)"});
  check_input(text, {.envelopes = true, .key_field = FieldPath::parse("id")},
              {R"(1:b|{"id":"\u0062"} h=1 @1)"});
  check_input(R"({"key":"a","payload":null})",
              {.envelopes = true, .key_field = FieldPath::parse("id")}, {"1:a|~"});
}

TEST_CASE("the limit is on the record that an envelope holds, not on its escapes") {
  const std::string value(2000, '\x01');
  const Record record{.timestamp = parsing_time, .value = value};
  Buffer text;
  Formatter({.envelope = PayloadForm::string}).append("t", {&record, 1}, text);
  check_input(text.view(), {.envelopes = true}, {"1:~|" + value}, {.record_bytes = value.size()});
}

TEST_CASE("formatting envelopes and parsing them gives the same records") {
  Random random;
  RecordStore store;
  std::vector<std::string> expected;
  for (int line = 1; line <= 2000; ++line) {
    HeadersBuilder headers;
    for (auto left = random.between(0, 3); left > 0; --left) {
      const NullableBytes name = random_envelope_field(random, store);
      headers.add(name.value_or(""), random_envelope_field(random, store));
    }
    const Record record{.timestamp = {random.between(-1, std::int64_t{1} << random.between(1, 62))},
                        .key = random_envelope_field(random, store),
                        .value = random_envelope_field(random, store),
                        .headers = headers.headers(),
                        .partition = static_cast<PartitionId>(random.between(0, 9))};
    store.add(record);
    expected.push_back(bark::format("{}:{}", line, spell_parsed(record)));
  }
  Buffer text;
  Formatter({.envelope = PayloadForm::string}).append("t", store.records(), text);
  CHECK(parse_in_parts(text.view(), {.envelopes = true, .keep_partition = true}, {},
                       [&] { return random.between(1, 100'000); }) == expected);
}

TEST_CASE("a header may be an object of its name and value") {
  check_envelope(R"({"headers":[{"key":"a","value":"1"},{"key":"n"}],"value":""})", ":~| a=1 n=~");
  check_envelope(R"({"headers":[{"Key":"YQ==","Value":null}],"value":""})", ":~| a=~");
  check_envelope("{\"headers\":[{\"key\":\"a\",\"value\":\"\xff\"}],\"value\":\"\"}", ":~| a=\xff");
  for (const char* header : {R"({"a":"1"})", R"({"key":1})", R"({"key":"a","more":1})",
                             R"({"Key":"host","Value":""})"}) {
    check_envelope(bark::format(R"({{"headers":[{}],"value":""}})", header), "!the header '{");
  }
}

TEST_CASE("escapes and indentation do not count against a large envelope") {
  RawRecordLimit limit = RawRecordLimit::of_json(12 * mib);
  std::string piece(limit.safe_bytes() - 3, 'x');
  CHECK(limit.allows(piece += "\\u0000\n  \t  "));
  CHECK(limit.allows(piece += "\\"));
  CHECK(limit.allows(piece += "\\"));
  CHECK_FALSE(limit.allows(piece += "x"));
}

}  // namespace
}  // namespace bark
