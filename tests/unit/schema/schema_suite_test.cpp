#include <cstdlib>

#include "fs/folder.hpp"
#include "json/object.hpp"
#include "json/parse.hpp"
#include "schema/schema.hpp"
#include "support/checks.hpp"
#include "support/scratch.hpp"

namespace bark {
namespace {

// Debian's json-schema-test-suite package installs these cases.
constexpr const char* suite_folder = "/usr/share/json-schema-test-suite/tests/draft7";

// In CI a missing suite is a failure.
bool can_skip_suite() {
  const char* const ci = std::getenv("CI");
  return (ci == nullptr || *ci == '\0') && !exists(real_path(suite_folder));
}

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
    // Only a schema with a $ref may be refused.
    const std::string message = refusal->what();
    INFO(message);
    CHECK(refusal->kind() == ErrorKind::bad_input);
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
          doctest::skip(can_skip_suite())) {
  std::vector<std::string> files = list_folder(real_path(suite_folder));
  files.insert(files.end(), {"optional/bignum.json", "optional/zeroTerminatedFloats.json"});
  SuiteCounts counts;
  for (const std::string& file : files) {
    if (!file.ends_with(".json")) continue;
    INFO(file);
    const std::string text = read_file(real_path(suite_folder) / file).value();
    for (const JsonChild& group : JsonChildren(parse_json(text).value.value())) {
      run_suite_group(JsonObject(group.value), counts);
    }
  }
  MESSAGE(counts.passed, " cases were checked, and ", counts.refused, " had a refused schema");
  CHECK(counts.passed > 10 * counts.refused);
}

}  // namespace bark
