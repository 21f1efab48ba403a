#include "json/value.hpp"

#include <array>
#include <charconv>

#include "base/utf8.hpp"
#include "json/scanner.hpp"

namespace bark {
namespace {

// Consumes a \uXXXX escape.
std::uint32_t consume_code_unit(std::string_view& rest) {
  std::uint32_t unit = 0;
  std::from_chars(rest.data() + 2, rest.data() + 6, unit, 16);
  rest.remove_prefix(6);
  return unit;
}

std::uint32_t consume_code_point(std::string_view& rest) {
  const std::uint32_t high = consume_code_unit(rest);
  if ((high & 0xfc00U) != 0xd800 || !rest.starts_with("\\u")) return high;
  std::string_view after_pair = rest;
  const std::uint32_t low = consume_code_unit(after_pair);
  if ((low & 0xfc00U) != 0xdc00) return high;
  rest = after_pair;
  return 0x10000 + ((high & 0x3ffU) << 10U) + (low & 0x3ffU);
}

// Consumes one escape, writes its bytes to `out`, and returns their end.
char* consume_escape(std::string_view& rest, char* out) {
  if (rest[1] == 'u') return put_utf8(out, consume_code_point(rest));
  const std::size_t named = std::string_view("nrtbf").find(rest[1]);
  *out = named == std::string_view::npos ? rest[1] : "\n\r\t\b\f"[named];
  rest.remove_prefix(2);
  return out + 1;
}

}  // namespace

std::string_view describe(JsonKind kind) {
  constexpr std::array<std::string_view, 6> names{"null",     "a boolean", "a number",
                                                  "a string", "an array",  "an object"};
  return names[static_cast<std::size_t>(kind)];
}

std::string_view JsonValue::string(Buffer& scratch) const {
  const std::string_view inside = between_quotes();
  if (inside.find('\\') == std::string_view::npos) return inside;
  scratch.clear();
  unescape_to(scratch);
  return scratch.view();
}

void JsonValue::unescape_to(Buffer& out) const {
  std::string_view rest = between_quotes();
  char* to = out.room(rest.size());  // no escape is shorter than what it stands for
  while (!rest.empty()) {
    if (rest[0] != '\\') {
      *to++ = rest[0];
      rest.remove_prefix(1);
    } else if (rest[1] == '"') {  // the usual escape in a string that contains JSON
      *to++ = '"';
      rest.remove_prefix(2);
    } else {
      to = consume_escape(rest, to);
    }
  }
  out.end_at(to);
}

bool JsonValue::string_equals(std::string_view bytes) const {
  std::string_view rest = between_quotes();
  while (!rest.empty() && !bytes.empty()) {
    std::array<char, 4> unit{rest[0]};
    const char* end = unit.data() + 1;
    if (rest[0] == '\\') {
      end = consume_escape(rest, unit.data());
    } else {
      rest.remove_prefix(1);
    }
    for (const char* byte = unit.data(); byte != end; ++byte) {
      if (!bytes.starts_with(*byte)) return false;
      bytes.remove_prefix(1);
    }
  }
  return rest.empty() && bytes.empty();
}

void JsonValue::minify_to(Buffer& out) const {
  char* to = out.room(text_.size());
  bool in_string = false;
  for (std::size_t i = 0; i < text_.size(); ++i) {
    const char byte = text_[i];
    if (in_string || !is_json_space(byte)) *to++ = byte;
    if (byte == '\\') *to++ = text_[++i];
    if (byte == '"') in_string = !in_string;
  }
  out.end_at(to);
}

JsonChildren::JsonChildren(JsonValue container)
    : at_(container.text().data()), end_(at_ + container.text().size()) {
  ++*this;
}

JsonChildren& JsonChildren::operator++() {
  JsonScanner scanner({at_, end_});
  const char* begin = scanner.space(scanner.start() + 1);
  if (end_ - begin <= 1) {
    at_ = nullptr;
    return *this;
  }
  if (end_[-1] == '}') {
    at_ = scanner.value(begin, 0);
    child_.name = json_between(begin, at_);
    begin = scanner.space(scanner.space(at_) + 1);
  }
  at_ = scanner.value(begin, 0);
  child_.value = json_between(begin, at_);
  return *this;
}

}  // namespace bark
