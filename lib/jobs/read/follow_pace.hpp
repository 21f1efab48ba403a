#pragma once

#include <optional>

#include "base/time.hpp"
#include "process/output.hpp"

namespace bark {

// Keeps a crowd of followers from taking the processors from their producer. A follower that keeps
// having to wait for a processor takes that as a sign of one, and for a while naps between reads in
// place of waking for each append. With processors to spare, nobody naps.
class FollowPace {
 public:
  // After each wait that a change has ended.
  void note_wake();
  // Before each wait. It ends early as sleep_until does.
  void nap_if_busy(const Output* output);

 private:
  std::optional<Clock::duration> waited_;  // for a processor, in all, as of the last wake
  Clock::time_point indebted_until_;       // each such wait moves it on
  Clock::time_point napping_until_;
  bool woke_ = false;
};

}  // namespace bark
