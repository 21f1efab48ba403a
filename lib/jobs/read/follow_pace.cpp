#include "jobs/read/follow_pace.hpp"

#include <algorithm>

#include "fs/watch.hpp"
#include "process/setup.hpp"

namespace bark {
namespace {

// Naps begin once we have waited for a processor for over a tenth of the time. One long wait is not
// enough: it takes a few wakes in a row.
constexpr int debt_factor = 10;
constexpr Duration most_debt_per_wake{15};
constexpr Duration bearable_debt{50};
// Where the kernel does not tell, this comes to napping above 500 wakes a second.
constexpr std::chrono::microseconds presumed_wait{200};
constexpr Duration nap{80};
constexpr Duration napping_spell{3000};

}  // namespace

void FollowPace::note_wake() {
  woke_ = true;
  const Clock::time_point now = Clock::now();
  if (now < napping_until_) return;
  const std::optional<Clock::duration> before = std::exchange(waited_, time_waited_for_processor());
  const Clock::duration wait = before && waited_ ? *waited_ - *before : presumed_wait;
  indebted_until_ = std::max(indebted_until_, now) +
                    std::min<Clock::duration>(wait * debt_factor, most_debt_per_wake);
  if (indebted_until_ - now > bearable_debt) napping_until_ = now + napping_spell;
}

void FollowPace::nap_if_busy(const Output* output) {
  const Clock::time_point now = Clock::now();
  if (std::exchange(woke_, false) && now < napping_until_) sleep_until(now + nap, output);
}

}  // namespace bark
