#pragma once

#include <atomic>
#include <cstddef>
#include <string_view>
#include <thread>

namespace bark {

// Makes one write at a time on its own thread. Filling a pipe costs about as much as reading,
// checking and formatting the records, and this lets the two overlap.
//
// The thread abandons a write that fails or blocks for long. The caller writes the rest, and so
// handles all errors and signals. Use from one thread.
class WriteBehind {
 public:
  // Throws std::system_error if the thread cannot be started.
  explicit WriteBehind(int descriptor);
  WriteBehind(const WriteBehind&) = delete;
  WriteBehind& operator=(const WriteBehind&) = delete;
  ~WriteBehind();

  // The bytes must stay valid until finish(), which must come before the next start().
  void start(std::string_view bytes);
  // Waits for the write, and returns the number of bytes written.
  [[nodiscard]] std::size_t finish();

 private:
  enum class State { idle, writing, closing };

  void work();
  void change_to(State state);
  State await_other_than(State state);

  int descriptor_;
  std::atomic<State> state_ = State::idle;  // decides which thread may use the next two members
  std::string_view bytes_;
  std::size_t written_ = 0;
  std::jthread thread_;
};

}  // namespace bark
