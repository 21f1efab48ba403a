#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/limits.hpp"
#include "json/parse.hpp"

namespace bark {

constexpr bool is_json_space(char byte) {
  return byte <= ' ' && (byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r');
}

// JSON's grammar, for those who do their own work in the pass that checks a text.
// Each step takes the place where its token starts, and returns the place after it, or null with
// the reason in error(). `depth` counts the containers around that place.
class JsonScanner {
 public:
  explicit JsonScanner(std::string_view text, JsonDialect dialect = JsonDialect::strict)
      : begin_(text.empty() ? "" : text.data()), end_(begin_ + text.size()), dialect_(dialect) {}

  [[nodiscard]] JsonError error() const { return error_; }

  [[nodiscard]] const char* start() const {
    return space(dialect_ == JsonDialect::lenient && is(begin_, '\xef') ? after_mark() : begin_);
  }
  // Whether only white space follows a step that may have failed.
  [[nodiscard]] bool finish(const char* at) {
    if (at == nullptr) return false;
    at = space(at);
    if (at != end_) refuse(JsonFlaw::trailing_text, at);
    return at == end_;
  }

  [[nodiscard]] bool is(const char* at, char byte) const { return at != end_ && *at == byte; }

  [[nodiscard]] const char* space(const char* at) const {
    while (at != end_ && is_json_space(*at)) ++at;
    return at;
  }

  [[gnu::always_inline]] const char* value(const char* at, int depth) {
    if (is(at, '"')) return string(at);
    if (is_digit(at) || is(at, '-')) return number(at);
    return word_or_container(at, depth);
  }

  // `member(name, escaped, at)` is the step over each member's value.
  template <class Step>
  [[gnu::always_inline]] const char* object(const char* at, int depth, Step member) {
    if (depth >= max_json_depth) return refuse(JsonFlaw::too_deep, at);
    ++at;
    if (reach(at, '}')) return at + 1;
    for (;; ++at) {
      if (!reach(at, '"')) return refuse(JsonFlaw::no_name, at);
      const char* const name = at;
      const std::size_t escapes_before = escapes_;
      if (at = string(at); at == nullptr) return nullptr;
      const JsonValue quoted({name, static_cast<std::size_t>(at - name)});
      if (!reach(at, ':')) return refuse(JsonFlaw::no_colon, at);
      if (at = member(quoted, escapes_ != escapes_before, space(at + 1)); at == nullptr) return at;
      if (!reach(at, ',')) return is(at, '}') ? at + 1 : refuse(JsonFlaw::no_object_end, at);
    }
  }

  // `element(at)` is the step over each element.
  template <class Step>
  const char* array(const char* at, int depth, Step element) {
    if (depth >= max_json_depth) return refuse(JsonFlaw::too_deep, at);
    ++at;
    if (reach(at, ']')) return at + 1;
    for (;; ++at) {
      if (at = element(space(at)); at == nullptr) return nullptr;
      if (!reach(at, ',')) return is(at, ']') ? at + 1 : refuse(JsonFlaw::no_array_end, at);
    }
  }

 private:
  // Skips white space, and tells whether `byte` is next.
  [[gnu::always_inline]] bool reach(const char*& at, char byte) const {
    if (is(at, byte)) [[likely]] {
      return true;
    }
    at = space(at);
    return is(at, byte);
  }

  [[nodiscard]] bool is_digit(const char* at) const {
    return at != end_ && *at >= '0' && *at <= '9';
  }

  // The first quote, backslash, control character or byte outside ASCII.
  [[gnu::always_inline]] const char* plain_run(const char* at) const {
#ifdef __SSE2__
    for (; end_ - at >= 16; at += 16) {
      const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(at));
      const __m128i marks = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                         _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
      // The comparison is signed, so it also finds the bytes from 0x80 up.
      const auto stops = static_cast<unsigned>(
          _mm_movemask_epi8(_mm_or_si128(marks, _mm_cmplt_epi8(bytes, _mm_set1_epi8(' ')))));
      if (stops != 0) return at + std::countr_zero(stops);
    }
#endif
    while (at != end_ && *at != '"' && *at != '\\' && static_cast<signed char>(*at) >= ' ') ++at;
    return at;
  }

  [[gnu::always_inline]] const char* string(const char* at) {
    at = plain_run(at + 1);
    return is(at, '"') ? at + 1 : rest_of_string(at);
  }

  [[gnu::always_inline]] const char* digits(const char* at) {
    if (!is_digit(at)) return refuse(JsonFlaw::bad_number, at);
    ++at;
    while (is_digit(at)) ++at;
    return at;
  }

  [[gnu::always_inline]] const char* number(const char* at) {
    if (*at == '-') {
      ++at;
      if (is(at, 'I') && dialect_ == JsonDialect::lenient) return word(at, "Infinity");
    }
    if (is(at, '0') && is_digit(at + 1)) return refuse(JsonFlaw::bad_number, at);
    at = digits(at);
    if (at != nullptr && is(at, '.')) at = digits(at + 1);
    if (at == nullptr || !(is(at, 'e') || is(at, 'E'))) return at;
    ++at;
    return digits(is(at, '+') || is(at, '-') ? at + 1 : at);
  }

  [[nodiscard]] const char* after_mark() const;
  const char* rest_of_string(const char* at);
  const char* escape(const char* at);
  const char* character(const char* at);
  const char* word(const char* at, std::string_view word);
  const char* word_or_container(const char* at, int depth);
  // Returns null. Any flaw at the very end is a truncation.
  [[gnu::cold]] const char* refuse(JsonFlaw flaw, const char* at);

  const char* begin_;
  const char* end_;
  JsonDialect dialect_;
  std::size_t escapes_ = 0;  // so far: a string has none if it leaves this as it was
  JsonError error_;
};

// Names of one length mostly differ at once, which saves the call to memcmp().
inline bool same_name(std::string_view left, std::string_view right) {
  return left.size() == right.size() && (left.empty() || (left[0] == right[0] && left == right));
}

// The value between the start of a step and its end.
inline JsonValue json_between(const char* begin, const char* end) {
  return JsonValue({begin, static_cast<std::size_t>(end - begin)});
}

}  // namespace bark
