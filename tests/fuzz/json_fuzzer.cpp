// Any bytes as a JSON text: every view of it must agree with the others.
#include <cstdint>
#include <cstdlib>

#include "base/quote.hpp"
#include "json/field_path.hpp"
#include "json/object.hpp"
#include "json/write.hpp"

namespace bark {
namespace {

void check_minified(JsonValue value) {
  Buffer minified;
  value.minify_to(minified);
  std::string before;
  std::string after;
  append_canonical(value, before);
  append_canonical(parse_json(minified.view()).value.value(), after);
  if (before != after) std::abort();
}

void check_as_string(std::string_view text) {
  Buffer quoted;
  Buffer scratch;
  append_json_string(quoted, text);
  const JsonValue string = parse_json(quoted.view()).value.value();
  if (string.string(scratch) != text || !string.string_equals(text)) std::abort();
}

}  // namespace
}  // namespace bark

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const bark::JsonParse parsed = bark::parse_json(text);
  const bark::FieldLookup field = bark::FieldPath::parse("a[1].b").find(text);
  if (field.error.has_value() == parsed.value.has_value()) std::abort();
  if (parsed.value) bark::check_minified(*parsed.value);
  if (bark::is_utf8(text)) bark::check_as_string(text);
  return 0;
}
