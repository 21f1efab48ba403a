#include <cstdlib>
#include <ctime>

#include "unit/text/input_checks.hpp"

namespace bark {
namespace {

InputOptions keyed_by(std::string_view path) { return {.key_field = FieldPath::parse(path)}; }

TEST_CASE("a key is a field's string, or else its JSON text") {
  check_input(R"({"k": "a\u00e9"}
{"k":123456789012345678901234.50}
{"k":{"a": true}}
{"k":null}
{"j":1}
{"k":1,}
)",
              keyed_by("k"),
              {R"(1:aé|{"k": "a\u00e9"})",
               R"(2:123456789012345678901234.50|{"k":123456789012345678901234.50})",
               R"(3:{"a":true}|{"k":{"a": true}})", "4!the field 'k' is null",
               "5!the record has no field 'k'",
               "6!invalid JSON: expected a member's name in double quotes, at '}'"});
}

TEST_CASE("a time field holds a time, or an epoch number in any unit") {
  const InputOptions options{.time_field = FieldPath::parse("t")};
  for (const std::string time :
       {"1767225600.5", "1767225600500", "1767225600500000", "1767225600500000000",
        "1.7672256005e18", "1.7672256005E+9", R"("1767225600500")", R"("@1767225600.5")",
        R"("2026-01-01T01:00:00.5+01:00")"}) {
    const std::string record = R"({"t":)" + time + "}";
    check_input(record, options, {"1:~|" + record + " @1767225600500"});
  }
  for (const std::string time :
       {"-5", "1e99", "true", R"("now")", R"("03/04/2026")", R"("1969-01-01T00:00:00Z")"}) {
    check_input(R"({"t":)" + time + "}", options, {"1!the field 't' holds"});
  }
}

TEST_CASE("a key field and a time field are both read, and the key's error comes first") {
  const InputOptions options{.key_field = FieldPath::parse("a.k"),
                             .time_field = FieldPath::parse("a.t")};
  check_input(R"({"a":{"t":5,"k":"x"}})", options, {R"(1:x|{"a":{"t":5,"k":"x"}} @5000)"});
  check_input(R"({"a.k":1})", options, {"1!the record has no field 'a.t'"});
  check_input("{}", options, {"1!the record has no field 'a.k'"});
}

TEST_CASE("pretty-printed records are stored one to a line") {
  check_input(
      "\n{\r\n  \"k\": \"a } b\",\r\n  \"n\": [\r\n 1.10\r\n]\r\n}\r\n{\"k\": 2}{\"k\":\n3}",
      keyed_by("k"), {R"(2:a } b|{"k":"a } b","n":[1.10]})", R"(8:2|{"k":2})", R"(8:3|{"k":3})"});
  check_input("{\"k\": 1,\n \"n\": 2}", keyed_by("k"), {R"(1:1|{"k":1,"n":2})"});
  check_input("{\"n\": [\n  {}\n], \"k\": 1}", keyed_by("k"), {R"(1:1|{"n":[{}],"k":1})"});
  check_input("{\n\"n\": [\n{},\n{}\n],\n\"k\":\n{}\n}", keyed_by("k"),
              {R"(1:{}|{"n":[{},{}],"k":{}})"});
}

TEST_CASE("the elements of a top-level array are the records") {
  check_input(R"([{"k": "\"]"}, {"k":2}][{"k":3}])", keyed_by("k"),
              {R"(1:"]|{"k":"\"]"})", R"(1:2|{"k":2})", R"(1:3|{"k":3})"});
  check_input("[ ]\n", keyed_by("k"), {});
  check_input("[\n 1, \"a,]\",\n [2, 3], null]", {},
              {"2:~|1", "2:~|\"a,]\"", "3:~|[2,3]", "3:~|null"}, {.has_schema = true});
}

TEST_CASE("an array's records are available before it ends") {
  const InputOptions options = keyed_by("k");
  InputParser parser(options, {});
  parser.feed(R"([{"k":1},{"k")", parsing_time);
  CHECK(parser.next().value().records.size() == 1);
}

TEST_CASE("lines that are arrays, or only start with a bracket, stay lines") {
  check_input("[1, 2]\n[3]\n", {}, {"1:~|[1, 2]", "2:~|[3]"}, {.has_schema = true});
  check_input("[{\"k\":1}]\n", keyed_by("[0].k"), {"1:1|[{\"k\":1}]"});
  check_input("[[1],[2]]", keyed_by("[0]"), {"1:1|[1]", "1:2|[2]"});
  check_input("[{}]\n", {.delimiter = "\n"}, {"1:~|[{}]"}, {.has_schema = true});
  check_input("[INFO] up\n{\"k\":1}\n", keyed_by("k"), {"1!invalid JSON", R"(2:1|{"k":1})"});
}

TEST_CASE("a line that is cut anywhere never swallows the next") {
  const std::string line = R"({"a":[1,{"b":"x"}],"c":{"d":2},"k":0})";
  for (std::size_t size = 1; size < line.size(); ++size) {
    const std::string cut = line.substr(0, size);
    check_input(bark::format("{0}\n{{\"k\":1}}\n{0}\n{{\"k\":2}}\n", cut), keyed_by("k"),
                {"1!invalid JSON", R"(2:1|{"k":1})", "3!invalid JSON", R"(4:2|{"k":2})"});
  }
}

TEST_CASE(
    "an error in a pretty-printed record is reported with its own line, and the next is read") {
  check_input("{\n \"k\": 1 2\n}\n{\n \"k\": 3\n}", keyed_by("k"),
              {"2!invalid JSON: expected ',' or '}', at '2'", R"(4:3|{"k":3})"});
  check_input("{\n \"k\": \"a\n}\n{\"k\":3}", keyed_by("k"), {"2!invalid JSON", R"(4:3|{"k":3})"});
  check_input("{\n \"k\": 1,\n{\n \"k\": 3\n}", keyed_by("k"),
              {"1!invalid JSON", R"(3:3|{"k":3})"});
}

TEST_CASE("an array that is cut short is bad input after its whole records") {
  check_input("[{\"k\":1},\n{\"k\":\n2", keyed_by("k"),
              {R"(1:1|{"k":1})",
               "2!the JSON that starts here is still open where the input ends, on line 3"});
  check_input("[{\"k\":1}\n", keyed_by("k"),
              {R"(1:1|{"k":1})", "1!the input ends without the ']'"});
}

TEST_CASE("nesting is accepted up to the limit, and refused past it") {
  const auto nested = [](int depth) {
    return R"({"k":1,"n":)" + std::string(depth - 1, '[') + std::string(depth - 1, ']') + "}";
  };
  const std::string deepest = nested(max_json_depth);
  check_input(nested(max_json_depth + 1) + "\n" + deepest, keyed_by("k"),
              {"1!invalid JSON: nested more than 1024", "2:1|" + deepest});
  check_input("[" + nested(max_json_depth + 1) + ",\n" + deepest + "]", keyed_by("k"),
              {"1!invalid JSON: nested more than 1024", "2:1|" + deepest});
}

TEST_CASE("concatenated objects are records, on the first line or a later one") {
  check_input(R"({"k":1}{"k":"}{"} {"k":3})", keyed_by("k"),
              {R"(1:1|{"k":1})", R"(1:}{|{"k":"}{"})", R"(1:3|{"k":3})"});
  const std::string_view later =
      "{\"k\":1}\n{\"k\":2}{\"j\":3}{\"k\":4}\n{\"k\":5}{\"k\"\n{\"k\":6}";
  check_input(later, keyed_by("k"),
              {R"(1:1|{"k":1})", R"(2:2|{"k":2})", "2!the record has no field", R"(2:4|{"k":4})",
               "3!invalid JSON: more text", R"(4:6|{"k":6})"});
  check_input("{}\n{}{}\n\"}{\"", {}, {"1:~|{}", "2:~|{}", "2:~|{}", "3:~|\"}{\""},
              {.has_schema = true});
  check_input("{}{}", {.delimiter = "\n"}, {"1:~|{}{}"}, {.has_schema = true});
  check_input("{}{}", {}, {"1:~|{}{}"});
}

TEST_CASE("a time field of eight or fourteen digits in a string is a date") {
  const InputOptions options{.time_field = FieldPath::parse("t")};
  setenv("TZ", "UTC0", 1);  // NOLINT(concurrency-mt-unsafe): the test has one thread
  tzset();
  check_input(R"({"t":"20240305"})", options, {R"(1:~|{"t":"20240305"} @1709596800000)"});
  check_input(R"({"t":"20240305102030"})", options,
              {R"(1:~|{"t":"20240305102030"} @1709634030000)"});
  check_input(R"({"t":"1709634030"})", options, {R"(1:~|{"t":"1709634030"} @1709634030000)"});
}

}  // namespace
}  // namespace bark
