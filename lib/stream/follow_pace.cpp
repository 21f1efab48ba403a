#include "stream/follow_pace.hpp"

#include <algorithm>

#include "os/watch.hpp"

namespace bark {

void FollowPace::note_wake() { busy_until_ = std::max(busy_until_, Clock::now()) + Duration(2); }

void FollowPace::nap_if_busy(const Output* output) {
  constexpr Duration burst{20};
  if (busy_until_ > Clock::now() + burst) sleep_until(busy_until_, output);
}

}  // namespace bark
