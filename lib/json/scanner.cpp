#include "json/scanner.hpp"

#include <algorithm>
#include <cctype>

#include "base/quote.hpp"

namespace bark {

const char* JsonScanner::refuse(JsonFlaw flaw, const char* at) {
  error_ = {at == end_ ? JsonFlaw::truncated : flaw, static_cast<std::size_t>(at - begin_)};
  return nullptr;
}

const char* JsonScanner::after_mark() const {
  return begin_ + (std::string_view(begin_, end_).starts_with(utf8_mark) ? utf8_mark.size() : 0);
}

const char* JsonScanner::rest_of_string(const char* at) {
  while (!is(at, '"')) {
    at = is(at, '\\') ? escape(at) : character(at);
    if (at == nullptr) return nullptr;
    if (at != end_ && static_cast<std::uint8_t>(*at) < 0x80) at = plain_run(at);
  }
  return at + 1;
}

const char* JsonScanner::escape(const char* at) {
  ++escapes_;
  if (++at == end_) return refuse(JsonFlaw::truncated, at);
  for (const char letter : std::string_view(R"("\/nrtbf)")) {
    if (*at == letter) return at + 1;
  }
  if (*at != 'u') return refuse(JsonFlaw::bad_escape, at);
  for (int digit = 0; digit < 4; ++digit) {
    if (++at == end_ || std::isxdigit(static_cast<std::uint8_t>(*at)) == 0) {
      return refuse(JsonFlaw::bad_escape, at);
    }
  }
  return at + 1;
}

const char* JsonScanner::character(const char* at) {
  if (at == end_ || static_cast<std::uint8_t>(*at) < ' ') {
    return refuse(JsonFlaw::control_character, at);
  }
  const std::string_view rest(at, static_cast<std::size_t>(end_ - at));
  if (const std::size_t length = utf8_length(rest); length != 0) return at + length;
  const auto is_high = [](char byte) { return static_cast<std::uint8_t>(byte) >= 0x80; };
  const bool cut_short = rest.size() < 4 && std::ranges::all_of(rest, is_high);
  return refuse(JsonFlaw::not_utf8, cut_short ? end_ : at);
}

const char* JsonScanner::word(const char* at, std::string_view word) {
  const std::string_view rest(at, static_cast<std::size_t>(end_ - at));
  if (rest.starts_with(word)) return at + word.size();
  return refuse(JsonFlaw::no_value, word.starts_with(rest) ? end_ : at);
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
