#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "json/decimal.hpp"
#include "json/object.hpp"
#include "schema/pattern.hpp"

// A compiled schema: what schema_compile.cpp makes and schema_check.cpp runs.
namespace bark {

// A schema or a subschema, by its place in SchemaProgram::nodes.
using SchemaNode = std::size_t;

namespace rule {

struct Count {
  std::int64_t least = 0;
  std::int64_t most = std::numeric_limits<std::int64_t>::max();

  [[nodiscard]] bool allows(std::int64_t count) const { return least <= count && count <= most; }
};

constexpr unsigned bit_of(JsonKind kind) { return 1U << static_cast<unsigned>(kind); }

struct Type {
  unsigned kinds = 0;  // a bit for each JsonKind; the schema `false` has none
  bool integers = false;
};
// enum and const. Both lists are sorted.
struct Choice {
  unsigned kinds = 0;  // a bit for each JsonKind among them
  std::vector<std::string> strings;
  std::vector<std::string> others;  // in canonical form
};
struct Bound {
  Decimal limit;
  bool is_upper = false;
  bool is_exclusive = false;
};
struct Multiple {
  Decimal divisor;
};
// The characters of a string, or the children of an array or an object.
struct Size {
  Count count;
};
struct Matches {
  SchemaPattern pattern;
};
// properties, patternProperties and additionalProperties, which depend on one another.
struct Members {
  JsonObject names;
  std::vector<SchemaNode> named;  // in the order of names.members()
  std::vector<std::pair<SchemaPattern, SchemaNode>> patterns;
  std::optional<SchemaNode> others;
};
struct Required {
  std::vector<std::string> names;
};
struct Names {
  SchemaNode node;
};
struct Items {
  std::vector<SchemaNode> first;
  std::optional<SchemaNode> rest;
};
struct Contains {
  SchemaNode node;
  Count count;
};
struct Unique {};
// allOf, $ref and dependent schemas: a failure inside is reported as it is.
struct All {
  std::vector<SchemaNode> nodes;
};
// anyOf, oneOf and not.
struct Some {
  std::vector<SchemaNode> nodes;
  Count count;
};
struct Condition {
  SchemaNode test;
  std::optional<SchemaNode> then;
  std::optional<SchemaNode> otherwise;
};

using Test = std::variant<Type, Choice, Bound, Multiple, Size, Matches, Members, Required, Names,
                          Items, Contains, Unique, All, Some, Condition>;

}  // namespace rule

struct SchemaRule {
  JsonValue source;                    // the keyword's value in the schema's text
  std::optional<JsonKind> kind;        // values of other kinds pass
  std::optional<std::string> trigger;  // objects without this member pass
  rule::Test test;
};

// It views its own text, so it stays where it was made.
struct SchemaProgram {
  std::string text;
  JsonValue root;
  std::vector<std::vector<SchemaRule>> nodes;  // the first is the root's
};

// `lenient` checks the keywords of every draft, whichever is named, and gives patterns RE2's
// meaning.
enum class SchemaRules { standard, lenient };

// Fills in the nodes for the root. Throws ErrorKind::bad_input.
void compile_schema_nodes(SchemaProgram& program, SchemaRules rules);

struct SchemaBreach {
  JsonValue rule;                           // a part of the schema
  JsonValue value;                          // a part of the record
  std::optional<std::string_view> missing;  // a member that the value lacks
};

// Throws ErrorKind::bad_input if the answer would take too much time or stack.
[[nodiscard]] std::optional<SchemaBreach> find_breach(const SchemaProgram& program,
                                                      JsonValue record);

}  // namespace bark
