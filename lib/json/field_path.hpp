#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "json/parse.hpp"

namespace bark {

struct FieldLookup {
  std::optional<JsonValue> value;  // none if the record lacks the field, or is not JSON
  std::optional<JsonError> error;  // why the record is not JSON
};

// The way to a field of a JSON record: `user`, `.user.id`, `.items[0].sku`, or `.` for the record
// itself. A name with dots, brackets or quotes in it is written as a JSON string: `."a.b"` or
// `.["a.b"]`.
//
// Loggers often write flat names, as in {"log.level":"ERROR"}. So where a path finds nothing, any
// run of its unquoted names may stand for one member whose name has the dots in it.
class FieldPath {
 public:
  struct Step {
    std::string name;
    std::optional<std::size_t> index;  // set for an element of an array, which has no name
    bool is_bare = false;              // a name that was typed without quotes
  };

  // Throws a usage error that shows the accepted forms.
  [[nodiscard]] static FieldPath parse(std::string_view text);

  // The path to the member or element of `record` whose text, or name, starts at `place`.
  [[nodiscard]] static FieldPath to(const char* place, JsonValue record);
  // The path to a member of this field.
  [[nodiscard]] FieldPath member(std::string_view name) const;

  // As it was typed, or as it could be.
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }

  // Checks all of the record in the pass that finds the field. Of members with the same name, the
  // last one counts. A value that was found leniently may be one that JsonChildren and Decimal
  // cannot take.
  [[nodiscard]] FieldLookup find(std::string_view record,
                                 JsonDialect dialect = JsonDialect::strict) const;

 private:
  void add(Step step);

  std::string text_ = ".";
  std::vector<Step> steps_;
};

}  // namespace bark
