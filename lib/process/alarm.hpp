#pragma once

#include <ctime>

#include "fs/context.hpp"

namespace bark {

// Interrupts this thread's blocking system calls from `delay` on, until it is destroyed. The signal
// repeats, because the first may arrive just before the call starts to block.
class Alarm {
 public:
  explicit Alarm(Duration delay);
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;
  ~Alarm();

  // False if no timer could be created. The caller must then not block.
  [[nodiscard]] bool armed() const { return armed_; }

 private:
  timer_t timer_{};
  bool armed_ = false;
};

// A LockWait that blocks in the kernel, and so gets the lock as soon as it is free.
int block_for_lock(Duration timeout, const LockAttempt& attempt);

}  // namespace bark
