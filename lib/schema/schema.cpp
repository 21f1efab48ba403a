#include "schema/schema.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/quote.hpp"
#include "base/units.hpp"
#include "base/utf8.hpp"
#include "json/field_path.hpp"
#include "schema/program.hpp"

namespace bark {
namespace {

std::string shortened(std::string_view text, std::size_t max_bytes) {
  return printable(utf8_prefix(text, max_bytes)) + (text.size() > max_bytes ? "..." : "");
}

std::string excerpt(JsonValue value) {
  Buffer text;
  value.minify_to(text);
  return shortened(text.view(), 80);
}

std::string describe_rule(JsonValue source, JsonValue schema) {
  const FieldPath path = FieldPath::to(source.text().data(), schema);
  const std::vector<FieldPath::Step>& steps = path.steps();
  if (steps.empty()) return "the schema, false";
  // A name among the properties, or a place in a list, says little without its keyword.
  const bool is_subschema = source.text() == "false" && steps.back().name != "additionalProperties";
  const bool is_dependency = steps.size() > 1 && steps[steps.size() - 2].name.starts_with("depend");
  if (is_subschema || is_dependency) {
    return format("the schema's {}: {}", shortened(path.text(), 200), excerpt(source));
  }
  return format(R"("{}": {})", steps.back().name, excerpt(source));
}

std::string describe_violation(const SchemaViolation& violation, JsonValue schema,
                               JsonValue record) {
  FieldPath path = FieldPath::to(violation.value.text().data(), record);
  if (violation.missing) path = path.member(*violation.missing);
  return format("{} is {}, which breaks {}",
                path.steps().empty() ? "the value" : shortened(path.text(), 200),
                violation.missing ? "missing" : excerpt(violation.value),
                describe_rule(violation.rule, schema));
}

std::shared_ptr<const SchemaProgram> compile_program(std::string_view text, SchemaRules rules) {
  if (std::ssize(text) > max_schema_bytes) {
    fail(ErrorKind::bad_input, "the schema is over the limit of {}", format_size(max_schema_bytes));
  }
  if (text.starts_with(utf8_mark)) text.remove_prefix(utf8_mark.size());

  auto program = std::make_shared<SchemaProgram>();
  program->text = text;
  const JsonParse parsed = parse_json(program->text);
  if (!parsed.value) {
    fail(ErrorKind::bad_input, "the schema is not JSON: {}, on line {}",
         describe(parsed.error.flaw),
         1 + std::ranges::count(text.substr(0, parsed.error.position), '\n'));
  }
  program->root = *parsed.value;
  compile_schema_nodes(*program, rules);
  return program;
}

}  // namespace

Schema Schema::compile(std::string_view text) {
  return Schema(compile_program(text, SchemaRules::standard));
}

Schema Schema::load(std::string_view text) {
  try {
    return compile(text);
  } catch (const Error&) {
    return Schema(compile_program(text, SchemaRules::lenient));
  }
}

std::optional<std::string> Schema::violation(std::string_view value) const {
  const JsonParse parsed = parse_json(value);
  if (!parsed.value) {
    return format("the value is not JSON: {}, at byte {}", describe(parsed.error.flaw),
                  parsed.error.position + 1);
  }
  try {
    const std::optional<SchemaViolation> found = find_violation(*program_, *parsed.value);
    if (!found) return std::nullopt;
    return describe_violation(*found, program_->root, *parsed.value);
  } catch (const Error& too_costly) {
    return too_costly.what();
  }
}

}  // namespace bark
