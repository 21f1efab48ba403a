#include "schema/keywords.hpp"

#include <array>
#include <utility>
#include <vector>

#include "base/format.hpp"
#include "base/quote.hpp"
#include "base/suggest.hpp"
#include "base/trim.hpp"

namespace bark {
namespace {

constexpr std::string_view standard_annotations =
    "$schema $id $anchor $comment $defs definitions title description default examples deprecated "
    "readOnly writeOnly format contentEncoding contentMediaType contentSchema";
// These come from OpenAPI, pydantic, zod-to-json-schema, editors and form builders.
constexpr std::string_view foreign_annotations =
    "discriminator example externalDocs xml errorMessage markdownDescription deprecationMessage "
    "enumDescriptions enumNames";
constexpr std::string_view checked_keywords =
    "type enum const minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength "
    "maxLength pattern minItems maxItems uniqueItems items prefixItems additionalItems contains "
    "minContains maxContains minProperties maxProperties required properties patternProperties "
    "additionalProperties propertyNames dependencies dependentRequired dependentSchemas $ref allOf "
    "anyOf oneOf not if then else";

// Bark does not check these keywords, and suggests a substitute. pydantic writes gt, ge, lt and le
// for bounds that follow a validator.
constexpr auto keyword_substitutes = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"unevaluatedProperties", "additionalProperties"},
    {"unevaluatedItems", "items"},
    {"$dynamicRef", "$ref"},
    {"$recursiveRef", "$ref"},
    {"nullable", R"(a list of types with "null")"},
    {"gt", "exclusiveMinimum"},
    {"ge", "minimum"},
    {"lt", "exclusiveMaximum"},
    {"le", "maximum"},
});

bool lists_keyword(std::string_view list, std::string_view keyword) {
  return keyword.find(' ') == std::string_view::npos &&
         format(" {} ", list).find(format(" {} ", keyword)) != std::string::npos;
}

std::string unknown_keyword_hint(std::string_view keyword) {
  for (const auto& [name, substitute] : keyword_substitutes) {
    if (name == keyword) return format("; use {}", substitute);
  }
  std::vector<std::string> known;
  for (const std::string_view list : {checked_keywords, standard_annotations}) {
    for (const std::string_view name : split(list, ' ')) known.emplace_back(name);
  }
  const std::string hint = did_you_mean(keyword, known);
  return hint.empty() ? "; remove it, or if it is only a note, start its name with x-" : hint;
}

// 2019-09 split `dependencies` in two, but still allows a validator to check it.
bool draft_has(SchemaDraft draft, std::string_view keyword) {
  if (draft == SchemaDraft::unstated) return true;
  if (keyword == "prefixItems") return draft == SchemaDraft::of_2020;
  if (keyword == "additionalItems") return draft != SchemaDraft::of_2020;
  if (lists_keyword("minContains maxContains dependentRequired dependentSchemas", keyword)) {
    return draft >= SchemaDraft::of_2019;
  }
  return draft >= SchemaDraft::seven || !lists_keyword("if then else", keyword);
}

}  // namespace

bool is_annotation(std::string_view keyword, JsonValue value) {
  if (keyword.starts_with("x-") || keyword.starts_with("X-")) return true;
  if (keyword == "id") return value.kind() == JsonKind::string;  // zod's name for a definition
  // Accept a vendor prefix, as in connect.index or confluent:tags, but not "properties.name".
  const std::size_t mark = keyword.find_first_of(".:");
  if (mark != std::string_view::npos) {
    const std::string_view prefix = keyword.substr(0, mark);
    return mark > 0 && mark + 1 < keyword.size() && !lists_keyword(checked_keywords, prefix);
  }
  return lists_keyword(standard_annotations, keyword) ||
         lists_keyword(foreign_annotations, keyword);
}

std::optional<std::string> keyword_error(std::string_view keyword, JsonValue value,
                                         SchemaDraft draft) {
  if (!lists_keyword(checked_keywords, keyword)) {
    return format("bark does not check the keyword {}{}", quote(keyword),
                  unknown_keyword_hint(keyword));
  }
  const bool lists_items = keyword == "items" && value.kind() == JsonKind::array;
  if (draft == SchemaDraft::of_2020 && (lists_items || !draft_has(draft, keyword))) {
    return "in 2020-12, which $schema names, the first elements' schemas are prefixItems and the "
           "others' schema is items; write those, or name draft 7";
  }
  if (draft_has(draft, keyword)) return std::nullopt;
  constexpr std::array names{"draft 6", "draft 7", "2019-09"};
  return format("{}, which $schema names, has no keyword {}; name 2020-12 there",
                names.at(static_cast<std::size_t>(draft)), quote(keyword));
}

}  // namespace bark
