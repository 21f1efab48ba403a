#include "base/cancellation.hpp"

#include <sys/eventfd.h>
#include <unistd.h>

#include "base/error.hpp"

namespace bark {

Cancellation::~Cancellation() {
  if (event_ >= 0) close(event_);
}

void Cancellation::request() {
  requested_ = true;
  if (event_ >= 0) eventfd_write(event_, 1);
}

void Cancellation::throw_if_requested() const {
  if (requested_) fail(ErrorKind::interrupted, "stopped");
}

int Cancellation::descriptor() const {
  std::call_once(event_made_, [this] {
    event_ = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (event_ < 0) fail_system(errno, "cannot prepare for signals");
    if (requested_) eventfd_write(event_, 1);
  });
  return event_;
}

}  // namespace bark
