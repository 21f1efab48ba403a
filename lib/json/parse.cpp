#include "json/parse.hpp"

#include "json/scanner.hpp"

namespace bark {

std::string_view describe(JsonFlaw flaw) {
  static_assert(max_json_depth == 1024, "a message below gives the limit");
  switch (flaw) {
    case JsonFlaw::truncated:
      return "the text ends before the value does";
    case JsonFlaw::too_deep:
      return "nested more than 1024 levels deep";
    case JsonFlaw::no_value:
      return "expected a value";
    case JsonFlaw::no_name:
      return "expected a member's name in double quotes";
    case JsonFlaw::no_colon:
      return "expected ':' after a member's name";
    case JsonFlaw::no_object_end:
      return "expected ',' or '}'";
    case JsonFlaw::no_array_end:
      return "expected ',' or ']'";
    case JsonFlaw::bad_number:
      return "a malformed number";
    case JsonFlaw::bad_escape:
      return "a malformed escape in a string";
    case JsonFlaw::control_character:
      return "an unescaped control character in a string";
    case JsonFlaw::not_utf8:
      return "bytes that are not UTF-8";
    case JsonFlaw::trailing_text:
      break;
  }
  return "more text after the value";
}

JsonParse parse_json(std::string_view text) {
  JsonScanner scanner(text);
  const char* const begin = scanner.start();
  const char* const end = scanner.value(begin, 0);
  if (!scanner.finish(end)) return {std::nullopt, scanner.error()};
  return {json_between(begin, end), {}};
}

JsonParse parse_json_prefix(std::string_view text) {
  JsonScanner scanner(text);
  const char* const begin = scanner.start();
  const char* const end = scanner.value(begin, 0);
  if (end == nullptr) return {std::nullopt, scanner.error()};
  return {json_between(begin, end), {}};
}

}  // namespace bark
