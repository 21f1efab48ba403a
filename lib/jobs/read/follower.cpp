#include "jobs/read/follower.hpp"

#include <algorithm>
#include <utility>

#include "process/setup.hpp"

namespace bark {

Changes Follower::wait(const WaitOptions& options) {
  if (options.is_idle && std::exchange(was_woken_, false)) throttle();
  const Clock::time_point expiry =
      timeout_ && options.is_idle ? last_record_ + *timeout_ : Clock::time_point::max();
  const Clock::time_point next_recheck = std::min(last_recheck_ + options.recheck_interval, expiry);
  Changes changes =
      waiter_.wait(pollable_, std::min(options.deadline, next_recheck), options.descriptor);
  if (options.is_idle) was_woken_ = !changes.tokens.empty();
  const Clock::time_point now = Clock::now();
  if (now >= next_recheck) {
    last_recheck_ = now;
    changes.is_recheck = true;
    pollable_.add_rechecks(changes);
  }
  if (now >= expiry) has_timed_out_ = changes.unknown = true;
  return changes;
}

void Follower::restart_timeout() {
  last_record_ = Clock::now();
  has_timed_out_ = false;
}

// Many followers that wake for each append can starve the producer. So a follower that spends over
// a tenth of its time waiting for a processor sleeps between reads for a while.
void Follower::throttle() {
  constexpr int delay_weight = 10;
  constexpr Duration max_debt_per_wake{15};  // so that one long delay is not enough
  constexpr Duration max_debt{50};
  // If the kernel reports no run delay, this throttles above 500 wakes a second.
  constexpr std::chrono::microseconds presumed_delay{200};
  constexpr Duration throttled_period{3000};
  constexpr Duration pause{80};

  const Clock::time_point now = Clock::now();
  if (now >= throttled_until_) {
    const auto before = std::exchange(run_delay_, time_waited_for_processor());
    const Clock::duration delay = before && run_delay_ ? *run_delay_ - *before : presumed_delay;
    debt_until_ = std::max(debt_until_, now) +
                  std::min<Clock::duration>(delay * delay_weight, max_debt_per_wake);
    if (debt_until_ - now > max_debt) throttled_until_ = now + throttled_period;
  }
  if (now < throttled_until_) waiter_.sleep_until(now + pause);
}

}  // namespace bark
