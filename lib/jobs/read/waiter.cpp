#include "jobs/read/waiter.hpp"

#include <poll.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "base/error.hpp"

namespace bark {

Changes Waiter::wait(Pollable& pollable, Clock::time_point deadline, int other) const {
  const Wait next = pollable.prepare_wait();
  return pollable.collect_changes(!next.is_ready &&
                                  poll(std::min(deadline, next.deadline), next.descriptor, other));
}

void Waiter::sleep_until(Clock::time_point deadline) const {
  do {
    std::ignore = poll(deadline);
  } while (Clock::now() < deadline && !is_cancelled());
}

void Waiter::check() const {
  std::ignore = poll({});
  context_.cancellation.throw_if_requested();
}

bool Waiter::is_check_due() {
  const Clock::time_point now = Clock::now();
  if (now < next_check_) return false;
  next_check_ = now + check_interval;
  return true;
}

bool Waiter::poll(Clock::time_point deadline, int descriptor, int other) const {
  // With no events requested, the output reports only POLLERR and POLLHUP.
  std::array<pollfd, 4> watched{{{descriptor, POLLIN, 0},
                                 {output_ != nullptr ? output_->descriptor() : -1, 0, 0},
                                 {context_.cancellation.descriptor(), POLLIN, 0},
                                 {other, POLLIN, 0}}};
  const timespec timeout = time_until(deadline);
  if (ppoll(watched.data(), watched.size(), &timeout, nullptr) <= 0) return false;
  if (watched[1].revents != 0) fail(ErrorKind::output_closed, "the reader of our output has left");
  return watched[0].revents != 0;
}

}  // namespace bark
