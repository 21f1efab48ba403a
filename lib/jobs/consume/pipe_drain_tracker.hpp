#pragma once

#include <cstdint>

#include "base/time.hpp"
#include "process/output.hpp"

namespace bark {

// Follows how much of an output its reader has taken. On a pipe or a Unix socket it also keeps the
// writer about a tenth of a second ahead of the reader, and no more: what lies in the pipe can be
// neither committed nor handed to another member. Positions count bytes from the start of the
// output.
class PipeDrainTracker {
 public:
  explicit PipeDrainTracker(Output& out);

  // The position after all that was written or buffered.
  [[nodiscard]] std::int64_t end() const { return out_.end(); }
  // As of the last look.
  [[nodiscard]] std::int64_t taken() const { return taken_; }
  // No record should start at or after this position for now.
  [[nodiscard]] std::int64_t limit() const;

  void look();
  // Each also looks.
  void flush();
  void flush_if_full();

  // When to look again: never, if all that was written is taken.
  [[nodiscard]] Clock::time_point next_look() const;
  // When the reader last took anything, or was given anything.
  [[nodiscard]] Clock::time_point last_movement() const { return last_movement_; }

 private:
  void adjust_window(Clock::time_point now);

  Output& out_;
  std::int64_t taken_;
  std::int64_t written_;     // at the last look
  std::int64_t unread_ = 0;  // likewise, whoever wrote it
  std::int64_t ahead_ = 0;   // at most this much must leave the pipe for all of ours to have left
  std::int64_t window_;
  std::int64_t lap_start_;  // the reader is timed over each window's worth
  Clock::time_point lap_started_ = Clock::now();
  Clock::time_point last_movement_ = lap_started_;
};

}  // namespace bark
