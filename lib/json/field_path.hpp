#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "json/parse.hpp"

namespace bark {

struct FieldLookup {
  std::optional<JsonValue> value;  // unset if the record lacks the field, or is not JSON
  std::optional<JsonError> error;  // why the record is not JSON
};

// The path to a field of a JSON record: `user`, `.user.id`, `.items[0].sku`, or `.` for the whole
// record. A name that contains dots, brackets or quotes is written as a JSON string: `."a.b"` or
// `.["a.b"]`.
//
// Loggers often write flat names, as in {"log.level":"ERROR"}. So if a path finds no nested field,
// any run of its unquoted names may match one member whose name contains the dots.
class FieldPath {
 public:
  struct Step {
    std::string name;
    std::optional<std::size_t> index;  // set for an element of an array, which has no name
    bool is_bare = false;              // the name was written without quotes

    bool operator==(const Step&) const = default;
  };

  // Throws a usage error that shows the accepted forms.
  [[nodiscard]] static FieldPath parse(std::string_view text);

  // Returns the path to the member or element of `record` whose value or name starts at `position`.
  [[nodiscard]] static FieldPath to(const char* position, JsonValue record);
  // Returns this path, extended by one name.
  [[nodiscard]] FieldPath member(std::string_view name) const;

  // Returns the text that was parsed, or for a built path, text that parse() would accept.
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }

  // Finds the field and validates the whole record in one pass. If a name is repeated, the last
  // member wins. A lenient result may contain NaN or Infinity, which JsonChildren and Decimal
  // cannot handle.
  [[nodiscard]] FieldLookup find(std::string_view record,
                                 JsonDialect dialect = JsonDialect::strict) const;

 private:
  void add(Step step);

  std::string text_ = ".";
  std::vector<Step> steps_;
};

}  // namespace bark
