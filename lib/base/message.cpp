#include "base/message.hpp"

namespace bark {

std::string Message::render(const Wording& wording) const {
  std::string rendered;
  std::size_t done = 0;
  for (const Mark& mark : marks_) {
    rendered.append(text_, done, mark.position - done).append(wording(mark.hint, mark.details));
    done = mark.position;
  }
  return rendered.append(text_, done);
}

bool Message::ends_with(Hint hint) const {
  return !marks_.empty() && marks_.back().hint == hint && marks_.back().position == text_.size();
}

Message& Message::operator+=(const Message& more) {
  for (const Mark& mark : more.marks_) {
    marks_.push_back({text_.size() + mark.position, mark.hint, mark.details});
  }
  text_ += more.text_;
  return *this;
}

}  // namespace bark
