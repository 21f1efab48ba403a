#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/format.hpp"
#include "base/hint.hpp"

namespace bark {

// The text of an error or a warning, with marks where a front end may add a hint. The library
// names no option or command itself:
//   format("topic {} exists", name) + hint(Hint::topic_exists)
class Message {
 public:
  using Wording = std::function<std::string(Hint, std::span<const std::string> details)>;

  Message() = default;
  Message(std::string text) : text_(std::move(text)) {}
  Message(const char* text) : text_(text) {}
  Message(Hint hint, std::vector<std::string> details) : marks_{{0, hint, std::move(details)}} {}

  // Without the hints.
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::string render(const Wording& wording) const;
  [[nodiscard]] bool empty() const { return text_.empty() && marks_.empty(); }
  [[nodiscard]] bool ends_with(Hint hint) const;

  Message& operator+=(const Message& more);
  friend Message operator+(Message message, const Message& more) {
    message += more;
    return message;
  }

 private:
  struct Mark {
    std::size_t position;  // in text_
    Hint hint;
    std::vector<std::string> details;
  };

  std::string text_;
  std::vector<Mark> marks_;
};

// `details` are the names and numbers that the advice needs, such as the topic to repair.
template <class... Details>
[[nodiscard]] Message hint(Hint which, const Details&... details) {
  return {which, {format("{}", details)...}};
}

}  // namespace bark
