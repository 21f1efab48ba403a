#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace bark {

struct SchemaProgram;

// A JSON Schema, of draft 7 or 2020-12; docs/schemas.md has the keywords. Safe from any thread,
// and cheap to copy.
class Schema {
 public:
  // Throws ErrorKind::bad_input, with the keyword and its place, for a schema that is malformed or
  // that asks for something which violation() would not check.
  [[nodiscard]] static Schema compile(std::string_view text);
  // For a schema that a topic already has. If an earlier release registered one that compile()
  // refuses, it keeps the meaning that it had there.
  [[nodiscard]] static Schema load(std::string_view text);

  // Nothing if `value` is JSON that meets the schema. Otherwise one printable line with a field's
  // path and its rule: `.cents is -5, which breaks "minimum": 0`.
  [[nodiscard]] std::optional<std::string> violation(std::string_view value) const;

 private:
  std::shared_ptr<const SchemaProgram> program_;
};

}  // namespace bark
