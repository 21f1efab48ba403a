#include "schema/schema.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/quote.hpp"
#include "base/units.hpp"
#include "json/field_path.hpp"
#include "schema/program.hpp"

namespace bark {
namespace {

std::string shortened(std::string_view text, std::size_t longest) {
  if (text.size() <= longest) return printable(text);
  while (longest > 0 && (static_cast<std::uint8_t>(text[longest]) & 0xc0U) == 0x80) --longest;
  return printable(text.substr(0, longest)) + "...";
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

std::string describe_breach(const SchemaBreach& breach, JsonValue schema, JsonValue record) {
  FieldPath path = FieldPath::to(breach.value.text().data(), record);
  if (breach.missing) path = path.member(*breach.missing);
  return format(
      "{} is {}, which breaks {}", path.steps().empty() ? "the value" : shortened(path.text(), 200),
      breach.missing ? "missing" : excerpt(breach.value), describe_rule(breach.rule, schema));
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
  Schema schema;
  schema.program_ = compile_program(text, SchemaRules::standard);
  return schema;
}

Schema Schema::load(std::string_view text) {
  try {
    return compile(text);
  } catch (const Error&) {
    Schema schema;
    schema.program_ = compile_program(text, SchemaRules::lenient);
    return schema;
  }
}

std::optional<std::string> Schema::violation(std::string_view value) const {
  const JsonParse parsed = parse_json(value);
  if (!parsed.value) {
    return format("the value is not JSON: {}, at byte {}", describe(parsed.error.flaw),
                  parsed.error.position + 1);
  }
  try {
    const std::optional<SchemaBreach> breach = find_breach(*program_, *parsed.value);
    if (!breach) return std::nullopt;
    return describe_breach(*breach, program_->root, *parsed.value);
  } catch (const Error& too_costly) {
    return too_costly.what();
  }
}

}  // namespace bark
