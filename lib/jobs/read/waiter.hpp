#pragma once

#include "fs/watch.hpp"
#include "process/output.hpp"

namespace bark {

// Does all of a job's sleeping. A sleep ends early on cancellation, and throws
// ErrorKind::output_closed as soon as the reader of `output` leaves. `output` may be null.
class Waiter {
 public:
  explicit Waiter(const Context& context, const Output* output = nullptr)
      : context_(context), output_(output) {}

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] bool is_cancelled() const { return context_.cancellation.requested(); }

  // Sleeps until `pollable` has changes or `other` is readable, or at most until `deadline`.
  [[nodiscard]] Changes wait(Pollable& pollable,
                             Clock::time_point deadline = Clock::time_point::max(),
                             int other = -1) const;
  void sleep_until(Clock::time_point deadline) const;

  // Throws if the job was cancelled or the output's reader has left.
  void check() const;
  // True once every 50 ms, for long work that should flush its output and call check().
  [[nodiscard]] bool is_check_due();

 private:
  static constexpr Duration check_interval{50};

  // Returns whether `descriptor` is readable.
  [[nodiscard]] bool poll(Clock::time_point deadline, int descriptor = -1, int other = -1) const;

  const Context& context_;
  const Output* output_;
  Clock::time_point next_check_ = Clock::now() + check_interval;
};

}  // namespace bark
