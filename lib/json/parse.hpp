#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "json/value.hpp"

// Validates strict JSON, as in RFC 8259: UTF-8, nested at most max_json_depth deep, with numbers of
// any size. These functions never allocate, throw, or read outside the text.
namespace bark {

enum class JsonFlaw : std::uint8_t {
  truncated,  // the text is valid so far, and more could complete it
  too_deep,
  no_value,
  no_name,
  no_colon,
  no_object_end,
  no_array_end,
  bad_number,
  bad_escape,
  control_character,
  not_utf8,
  trailing_text,
};

// Returns a phrase for messages, such as "expected ':' after a member's name".
[[nodiscard]] std::string_view describe(JsonFlaw flaw);

enum class JsonDialect : std::uint8_t {
  strict,
  lenient,  // also a leading byte-order mark, and the numbers NaN, Infinity and -Infinity
};

struct JsonError {
  JsonFlaw flaw = JsonFlaw::truncated;
  std::size_t position = 0;  // bytes from the start of the text
};

struct JsonParse {
  std::optional<JsonValue> value;
  JsonError error;  // why there is no value
};

// Parses `text` as exactly one value, with optional white space around it.
[[nodiscard]] JsonParse parse_json(std::string_view text);

// Parses the first value and ignores what follows. A number at the very end counts as complete.
[[nodiscard]] JsonParse parse_json_prefix(std::string_view text);

}  // namespace bark
