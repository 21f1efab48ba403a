#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "json/value.hpp"

namespace bark {

struct SchemaProgram;

// A set of JSON's kinds of value.
struct JsonKinds {
  unsigned bits = ~0U;

  [[nodiscard]] bool has(JsonKind kind) const {
    return (bits >> static_cast<unsigned>(kind) & 1U) != 0;
  }
};

// A JSON Schema of draft 7 or 2020-12. docs/schemas.md lists the keywords. Thread-safe, and cheap
// to copy.
class Schema {
 public:
  // Throws ErrorKind::bad_input, with the keyword and its path, if the schema is malformed or has a
  // keyword that violation() would not check.
  [[nodiscard]] static Schema compile(std::string_view text);
  // Compiles a schema that a topic already has. If an earlier release registered one that compile()
  // refuses, it keeps its earlier meaning.
  [[nodiscard]] static Schema load(std::string_view text);

  // Returns nullopt if `value` is JSON that conforms. Otherwise returns one printable line with the
  // field's path and the rule: `.cents is -5, which breaks "minimum": 0`.
  [[nodiscard]] std::optional<std::string> violation(std::string_view value) const;
  // For each member that the schema names at the top level, a set that has every kind it allows.
  [[nodiscard]] std::map<std::string, JsonKinds> member_kinds() const;

 private:
  explicit Schema(std::shared_ptr<const SchemaProgram> program) : program_(std::move(program)) {}

  std::shared_ptr<const SchemaProgram> program_;
};

}  // namespace bark
