#pragma once

#include <cstdint>

#include "base/time.hpp"
#include "process/output.hpp"

namespace bark {

// Tracks how much of an output its reader has read. On a pipe or a Unix socket it also keeps a
// window, so that the writer stays only about 100 ms ahead: records that sit in the pipe can be
// neither committed nor passed to another member. Positions are bytes from the output's start.
class PipeDrainTracker {
 public:
  explicit PipeDrainTracker(Output& out);

  // How much the reader had read at the last update().
  [[nodiscard]] std::int64_t drained() const { return drained_; }
  // The end of the window. No record should start at or after this position yet.
  [[nodiscard]] std::int64_t limit() const;

  // Asks the kernel how much is unread.
  void update();
  // These flush the output, and then update.
  void flush();
  void flush_if_full();

  // When to update again. That is never if all that was written has been read.
  [[nodiscard]] Clock::time_point next_update() const;
  // When bytes were last written or read.
  [[nodiscard]] Clock::time_point last_activity() const { return last_activity_; }

 private:
  void adjust_window(Clock::time_point now);

  Output& out_;
  std::int64_t drained_;
  std::int64_t written_;     // at the last update
  std::int64_t unread_ = 0;  // at the last update, including other writers' bytes
  std::int64_t ahead_ = 0;   // once this many more bytes are read, all of ours have been
  std::int64_t window_;
  std::int64_t sample_start_;  // the reader's speed is sampled over one window at a time
  Clock::time_point sample_started_ = Clock::now();
  Clock::time_point last_activity_ = sample_started_;
};

}  // namespace bark
