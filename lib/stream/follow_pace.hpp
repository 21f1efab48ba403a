#pragma once

#include "base/time.hpp"
#include "os/output.hpp"

namespace bark {

// Keeps a follower from waking for every append of a busy log: a crowd that does takes the
// processors from the producer. Appends that come no faster than about 500 a second cost no delay.
class FollowPace {
 public:
  // After each wait that a change has ended.
  void note_wake();
  // Before each wait. It ends early as sleep_until does.
  void nap_if_busy(const Output* output);

 private:
  Clock::time_point busy_until_;  // each wake moves it on by what a wake is allowed to cost
};

}  // namespace bark
