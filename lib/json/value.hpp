#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/buffer.hpp"

namespace bark {

enum class JsonKind : std::uint8_t { null, boolean, number, string, array, object };

// "null", "a boolean", "an object": for messages.
[[nodiscard]] std::string_view describe(JsonKind kind);

// A view of one well-formed JSON value, with no white space around it. Values come from
// parse_json() and FieldPath, which have checked them; nothing here checks again.
//
// JSON allows the escape of half a surrogate pair, which is no character. It is read as the three
// bytes that UTF-8 would give its number, so that strings which differ stay different.
class JsonValue {
 public:
  JsonValue() = default;
  explicit JsonValue(std::string_view text) : text_(text) {}

  // As it was written, digit for digit; a string has its quotes and escapes.
  [[nodiscard]] std::string_view text() const { return text_; }

  [[nodiscard]] JsonKind kind() const {
    switch (text_.front()) {
      case '"':
        return JsonKind::string;
      case '{':
        return JsonKind::object;
      case '[':
        return JsonKind::array;
      case 'n':
        return JsonKind::null;
      case 't':
      case 'f':
        return JsonKind::boolean;
      default:
        return JsonKind::number;
    }
  }

  // A string's text without its quotes, and with its escapes.
  [[nodiscard]] std::string_view between_quotes() const {
    return {text_.data() + 1, text_.size() - 2};
  }
  // The bytes that a string stands for: a part of its text if it has no escapes, and otherwise
  // the new contents of `scratch`.
  [[nodiscard]] std::string_view string(Buffer& scratch) const;
  // Appends the bytes that a string stands for.
  void unescape_to(Buffer& out) const;
  // Whether a string stands for these bytes.
  [[nodiscard]] bool string_equals(std::string_view bytes) const;
  // Appends the text without the white space between its tokens, and so on one line.
  void minify_to(Buffer& out) const;

 private:
  std::string_view text_ = "null";
};

struct JsonChild {
  JsonValue name;  // a string; null for an element of an array
  JsonValue value;
};

// The members of an object or the elements of an array, as written: repeated names are repeated.
//   for (const auto& [name, value] : JsonChildren(object)) ...
class JsonChildren {
 public:
  explicit JsonChildren(JsonValue container);

  [[nodiscard]] JsonChildren begin() const { return *this; }
  [[nodiscard]] static std::nullptr_t end() { return nullptr; }
  const JsonChild& operator*() const { return child_; }
  JsonChildren& operator++();
  bool operator==(std::nullptr_t) const { return at_ == nullptr; }

 private:
  const char* at_;  // the bracket or comma before the next child, or the white space before that
  const char* end_;
  JsonChild child_;
};

}  // namespace bark
