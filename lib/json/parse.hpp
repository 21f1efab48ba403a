#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "json/value.hpp"

// Strict JSON, as in RFC 8259: UTF-8, nested at most max_json_depth deep, with numbers of any size.
// Nothing here allocates, throws, or reads outside the text.
namespace bark {

enum class JsonFlaw : std::uint8_t {
  truncated,  // all is well so far, and more text could complete it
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

// "expected ':' after a member's name": for messages.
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

// The one value that is all of `text`, white space aside.
[[nodiscard]] JsonParse parse_json(std::string_view text);

// The value that `text` starts with, whatever follows it. A number that reaches the end of the text
// is taken to be whole.
[[nodiscard]] JsonParse parse_json_prefix(std::string_view text);

}  // namespace bark
