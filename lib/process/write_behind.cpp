#include "process/write_behind.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/parallel.hpp"
#include "process/alarm.hpp"

namespace bark {

WriteBehind::WriteBehind(int descriptor)
    : descriptor_(descriptor), thread_(start_thread([this] { work(); })) {}

WriteBehind::~WriteBehind() {
  await_other_than(State::writing);
  change_to(State::closing);
}

void WriteBehind::start(std::string_view bytes) {
  bytes_ = bytes;
  change_to(State::writing);
}

std::size_t WriteBehind::finish() {
  await_other_than(State::writing);
  return written_;
}

void WriteBehind::work() {
  constexpr Duration timeout{50};
  while (await_other_than(State::idle) == State::writing) {
    const Alarm alarm(timeout);
    const ssize_t done = alarm.armed() ? ::write(descriptor_, bytes_.data(), bytes_.size()) : 0;
    written_ = std::max<ssize_t>(done, 0);
    change_to(State::idle);
  }
}

void WriteBehind::change_to(State state) {
  state_ = state;
  state_.notify_all();
}

WriteBehind::State WriteBehind::await_other_than(State state) {
  state_.wait(state);
  return state_;
}

}  // namespace bark
