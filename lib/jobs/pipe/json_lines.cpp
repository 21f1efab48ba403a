#include "jobs/pipe/json_lines.hpp"

#include <algorithm>
#include <optional>

#include "base/buffer.hpp"
#include "base/quote.hpp"
#include "json/parse.hpp"
#include "text/framer.hpp"

namespace bark {
namespace {

std::string_view without_leading_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(blanks), text.size()));
}

// Recognises the usual line, one object, without parsing it.
bool is_object_line(std::string_view line) {
  if (!line.starts_with('{') || !line.ends_with('}')) return false;
  for (line.remove_prefix(line.find('}') + 1); !line.empty();
       line.remove_prefix(line.find('}') + 1)) {
    line = without_leading_blanks(line);
    if (line.front() == '{' || line.front() == '[') return false;  // A second value may start here.
  }
  return true;
}

class JsonLinesWriter {
 public:
  JsonLinesWriter(std::string_view output, TopLevelArrays arrays, const JsonLinesReceiver& receive)
      : rest_(output), arrays_(arrays), receive_(receive) {}

  void run() {
    while (pass_unchanged_lines() && !rest_.empty()) {
      if (!pass_values_of_line()) return;
    }
  }

 private:
  [[nodiscard]] bool holds_records(JsonValue value) const {
    if (value.kind() != JsonKind::array || arrays_ == TopLevelArrays::keep) return false;
    const std::string_view text = value.text();
    const std::size_t first = text.find_first_not_of(blanks, 1);
    if (arrays_ == TopLevelArrays::split_of_arrays) return text[first] == '[';
    return text[first] == '{' || text[first] == ']' || text.find('\n') < first;
  }

  // `text` starts with `line`.
  [[nodiscard]] bool stays_unchanged(std::string_view line, std::string_view text) const {
    if (is_object_line(line)) return true;
    const std::string_view content = without_leading_blanks(line);
    if (!content.starts_with('{') && !content.starts_with('[')) return true;
    const std::optional<JsonValue> value = parse_json_prefix(text).value;
    if (!value || value->text().size() > content.size() || holds_records(*value)) return false;
    const std::string_view after = without_leading_blanks(content.substr(value->text().size()));
    return !after.starts_with('{') && !after.starts_with('[');
  }

  bool pass_unchanged_lines() {
    std::string_view text = rest_;
    const std::int64_t first_line = line_;
    while (!text.empty()) {
      const std::string_view line = text.substr(0, text.find('\n'));
      if (!stays_unchanged(line, text)) break;
      text.remove_prefix(std::min(line.size() + 1, text.size()));
      ++line_;
    }
    const std::string_view lines = rest_.substr(0, rest_.size() - text.size());
    rest_ = text;
    return lines.empty() || receive_(lines, first_line);
  }

  bool pass_values_of_line() {
    do {
      const JsonParse json = parse_json_prefix(rest_);
      if (!(json.value ? pass_value(*json.value) : pass_invalid(json.error))) return false;
      rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r"), rest_.size()));
    } while (rest_.starts_with('{') || rest_.starts_with('['));
    return true;
  }

  // Passes an invalid value as one line, so that the receiver reports the error.
  bool pass_invalid(JsonError error) {
    const std::size_t end = std::min(rest_.find('\n', error.position), rest_.size());
    minified_.clear();
    for (const char byte : rest_.substr(0, end)) minified_.append(byte == '\n' ? ' ' : byte);
    minified_.append('\n');
    const std::int64_t first_line = line_;
    advance_to(rest_.begin() + end);
    return receive_(minified_.view(), first_line);
  }

  bool pass_value(JsonValue value) {
    if (!holds_records(value)) {
      if (!pass_minified(value)) return false;
    } else {
      for (const JsonChild& element : JsonChildren(value)) {
        if (!pass_minified(element.value)) return false;
      }
    }
    advance_to(value.text().end());
    return true;
  }

  bool pass_minified(JsonValue value) {
    advance_to(value.text().begin());
    minified_.clear();
    value.minify_to(minified_);
    minified_.append('\n');
    return receive_(minified_.view(), line_);
  }

  void advance_to(std::string_view::const_iterator position) {
    line_ += std::count(rest_.begin(), position, '\n');
    rest_ = {position, rest_.end()};
  }

  std::string_view rest_;
  std::int64_t line_ = 1;  // on which rest_ starts
  TopLevelArrays arrays_;
  const JsonLinesReceiver& receive_;
  Buffer minified_;
};

std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with(utf8_mark) ? utf8_mark.size() : 0);
}

}  // namespace

bool is_json_array(std::string_view value) {
  value = without_leading_blanks(without_byte_order_mark(value));
  return value.starts_with('[') && parse_json(value).value;
}

void as_json_lines(std::string_view output, TopLevelArrays arrays,
                   const JsonLinesReceiver& receive) {
  JsonLinesWriter(without_byte_order_mark(output), arrays, receive).run();
}

}  // namespace bark
