#include "json/scanner.hpp"

#include <algorithm>
#include <cctype>

#include "base/utf8.hpp"

namespace bark {

const char* JsonScanner::set_error(JsonFlaw flaw, const char* at) {
  error_ = {at == end_ ? JsonFlaw::truncated : flaw, static_cast<std::size_t>(at - begin_)};
  return nullptr;
}

const char* JsonScanner::after_bom() const {
  return begin_ + (std::string_view(begin_, end_).starts_with(utf8_mark) ? utf8_mark.size() : 0);
}

const char* JsonScanner::rest_of_string(const char* at) {
  while (!is(at, '"')) {
    at = is(at, '\\') ? escape(at) : non_ascii_run(at);
    if (at == nullptr) return nullptr;
    if (at != end_ && is_ascii(*at)) at = plain_run(at);
  }
  return at + 1;
}

const char* JsonScanner::escape(const char* at) {
  ++escapes_;
  if (++at == end_) return set_error(JsonFlaw::truncated, at);
  for (const char letter : std::string_view(R"("\/nrtbf)")) {
    if (*at == letter) return at + 1;
  }
  if (*at != 'u') return set_error(JsonFlaw::bad_escape, at);
  for (int digit = 0; digit < 4; ++digit) {
    if (++at == end_ || std::isxdigit(static_cast<std::uint8_t>(*at)) == 0) {
      return set_error(JsonFlaw::bad_escape, at);
    }
  }
  return at + 1;
}

const char* JsonScanner::non_ascii_run(const char* at) {
  if (at == end_ || static_cast<std::uint8_t>(*at) < ' ') {
    return set_error(JsonFlaw::control_character, at);
  }
  const std::string_view rest(at, end_);
  if (const std::size_t length = non_ascii_run_length(rest); length != 0) return at + length;
  const bool is_truncated = rest.size() < 4 && std::ranges::none_of(rest, is_ascii);
  return set_error(JsonFlaw::not_utf8, is_truncated ? end_ : at);
}

const char* JsonScanner::word(const char* at, std::string_view word) {
  const std::string_view rest(at, end_);
  if (rest.starts_with(word)) return at + word.size();
  return set_error(JsonFlaw::no_value, word.starts_with(rest) ? end_ : at);
}

const char* JsonScanner::word_or_container(const char* at, int depth) {
  if (is(at, '{')) {
    return object(at, depth,
                  [&](JsonValue, bool, const char* from) { return value(from, depth + 1); });
  }
  if (is(at, '[')) {
    return array(at, depth, [&](const char* from) { return value(from, depth + 1); });
  }
  if (is(at, 't')) return word(at, "true");
  if (is(at, 'f')) return word(at, "false");
  if (dialect_ == JsonDialect::lenient) {
    if (is(at, 'N')) return word(at, "NaN");
    if (is(at, 'I')) return word(at, "Infinity");
  }
  return word(at, "null");
}

}  // namespace bark
