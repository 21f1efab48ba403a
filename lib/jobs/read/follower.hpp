#pragma once

#include <optional>

#include "jobs/read/waiter.hpp"

namespace bark {

// The timing of every loop that follows logs: waiting, rechecks, throttling and the time-out.
//
//   while (!follower.has_timed_out()) {
//     const Changes changes = follower.wait();
//     if (read(changes) > 0) follower.restart_timeout();
//   }
//
// When the time-out passes, one more wait reports that anything may have changed. So a job reads
// every log a last time before it ends, and a missed event cannot make it miss a record.
class Follower {
 public:
  struct WaitOptions {
    Clock::time_point deadline = Clock::time_point::max();
    Duration recheck_interval{1000};
    bool is_idle = true;  // a job with work in hand is neither throttled nor timed out
    int descriptor = -1;  // the wait also ends when this is readable
  };

  // `pollable` and `output` must outlive the follower.
  explicit Follower(Pollable& pollable, const Output* output = nullptr,
                    std::optional<Duration> timeout = {})
      : pollable_(pollable), waiter_(pollable.context(), output), timeout_(timeout) {}

  // Sleeps, as Waiter does, until a log may have grown or a recheck is due.
  [[nodiscard]] Changes wait(const WaitOptions& options);
  [[nodiscard]] Changes wait() { return wait(WaitOptions{}); }

  void restart_timeout();
  [[nodiscard]] bool has_timed_out() const { return has_timed_out_; }

 private:
  void throttle();

  Pollable& pollable_;
  Waiter waiter_;
  std::optional<Duration> timeout_;
  Clock::time_point last_record_ = Clock::now();
  Clock::time_point last_recheck_ = last_record_;
  bool has_timed_out_ = false;
  bool was_woken_ = false;                    // by a change, in the last idle wait
  std::optional<Clock::duration> run_delay_;  // the total time spent waiting for a processor
  Clock::time_point debt_until_;              // a leaky bucket, filled by increases of run_delay_
  Clock::time_point throttled_until_;
};

}  // namespace bark
