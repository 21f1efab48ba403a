#include <boost/filesystem/directory.hpp>
#include <boost/filesystem/operations.hpp>
#include <fstream>
#include <sstream>

#include "json/object.hpp"
#include "json/parse.hpp"
#include "json/schema.hpp"
#include "support/checks.hpp"

namespace bark {
namespace {

// From Debian's json-schema-test-suite.
constexpr const char* suite_folder = "/usr/share/json-schema-test-suite/tests/draft7";

struct SuiteCounts {
  int passed = 0;
  int refused = 0;
};

void run_suite_group(const JsonObject& group, SuiteCounts& counts) {
  INFO(std::string(group.find("description").value().text()));
  std::optional<Schema> schema;
  const std::optional<Error> refusal =
      error_of([&] { schema = Schema::compile(group.find("schema").value().text()); });
  if (refusal) {
    // Only references are beyond us, and the places that the suite invents for them to point to.
    const std::string message = refusal->what();
    INFO(message);
    CHECK(refusal->fault() == Fault::bad_input);
    CHECK(group.find("schema").value().text().find("$ref") != std::string_view::npos);
    CHECK(message.starts_with("cannot use the schema, at '."));
  }
  for (const JsonChild& element : JsonChildren(group.find("tests").value())) {
    ++(schema ? counts.passed : counts.refused);
    if (!schema) continue;
    const JsonObject test(element.value);
    INFO(std::string(element.value.text()));
    CHECK(schema->violation(test.find("data").value().text()).has_value() ==
          (test.find("valid").value().text() == "false"));
  }
}

}  // namespace

TEST_CASE("each draft 7 case of the standard's suite passes, or its schema is refused by keyword" *
          doctest::skip(!boost::filesystem::exists(suite_folder))) {
  std::vector<std::string> files{std::string(suite_folder) + "/optional/bignum.json",
                                 std::string(suite_folder) + "/optional/zeroTerminatedFloats.json"};
  for (const auto& entry : boost::filesystem::directory_iterator(suite_folder)) {
    if (entry.path().extension() == ".json") files.push_back(entry.path().string());
  }
  SuiteCounts counts;
  for (const std::string& file : files) {
    INFO(file);
    std::ostringstream stream;
    stream << std::ifstream(file).rdbuf();
    const std::string text = stream.str();
    for (const JsonChild& group : JsonChildren(parse_json(text).value.value())) {
      run_suite_group(JsonObject(group.value), counts);
    }
  }
  MESSAGE(counts.passed, " cases were checked, and ", counts.refused, " had a refused schema");
  CHECK(counts.passed > 10 * counts.refused);
}

}  // namespace bark
