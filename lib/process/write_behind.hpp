#pragma once

#include <atomic>
#include <cstddef>
#include <string_view>
#include <thread>

namespace bark {

// Makes one write at a time on a thread of its own. To fill a pipe costs about as much as to read,
// check and format what goes in it, and this lets the two overlap.
//
// It gives up on a write that blocks for long or fails, and leaves the rest to the caller, who
// alone deals with errors and signals. Use from one thread.
class WriteBehind {
 public:
  // Throws std::system_error if there is no thread to be had.
  explicit WriteBehind(int descriptor);
  WriteBehind(const WriteBehind&) = delete;
  WriteBehind& operator=(const WriteBehind&) = delete;
  ~WriteBehind();

  // The bytes must last until finish(), which must come before the next start().
  void start(std::string_view bytes);
  // Waits, and says how many of them were written.
  [[nodiscard]] std::size_t finish();

 private:
  enum class State { idle, writing, closing };

  void work();
  void change_to(State state);
  State await_other_than(State state);

  int descriptor_;
  std::atomic<State> state_ = State::idle;  // says whose turn it is at the two members below
  std::string_view bytes_;
  std::size_t written_ = 0;
  std::jthread thread_;
};

}  // namespace bark
