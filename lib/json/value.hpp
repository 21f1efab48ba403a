#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/buffer.hpp"

namespace bark {

enum class JsonKind : std::uint8_t { null, boolean, number, string, array, object };

// Returns a phrase for messages, such as "null" or "an object".
[[nodiscard]] std::string_view describe(JsonKind kind);

// A view of one valid JSON value, with no white space around it. Values come from parse_json() and
// FieldPath, which have validated them, so nothing here checks again.
//
// JSON allows an escaped lone surrogate. It decodes to the three bytes that UTF-8 would use for its
// number, so that different strings stay different.
class JsonValue {
 public:
  JsonValue() = default;
  explicit JsonValue(std::string_view text) : text_(text) {}

  // Returns the text as written. A string keeps its quotes and escapes.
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

  // Returns a string's text without its quotes, still escaped.
  [[nodiscard]] std::string_view between_quotes() const {
    return {text_.data() + 1, text_.size() - 2};
  }
  // Returns the unescaped string. That is a view of the text if it has no escapes, and otherwise of
  // `scratch`, which is overwritten.
  [[nodiscard]] std::string_view string(Buffer& scratch) const;
  void unescape_to(Buffer& out) const;
  // Compares the unescaped string with `bytes`, without allocating.
  [[nodiscard]] bool string_equals(std::string_view bytes) const;
  // Appends the text without the white space between its tokens.
  void minify_to(Buffer& out) const;

 private:
  std::string_view text_ = "null";
};

struct JsonChild {
  JsonValue name;  // a string; null for an element of an array
  JsonValue value;
};

// Iterates over the members of an object or the elements of an array, including repeated names:
// for (const auto& [name, value] : JsonChildren(object)) ...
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
