#include "base/keep_going.hpp"

#include <utility>

namespace bark {

std::optional<ErrorKind> KeepGoingRunner::run(const std::function<void()>& step) {
  try {
    step();
    return std::nullopt;
  } catch (const Error& error) {
    if (tolerates_ != nullptr && !tolerates_(error)) throw;
    if (kept_ && keep_ == Keep::first) {
      reporter_.warn(error.message());
    } else {
      warn_if_failed();
      kept_ = error;
      has_warned_ = false;
    }
    return error.kind();
  }
}

void KeepGoingRunner::warn_if_failed() {
  if (kept_ && !std::exchange(has_warned_, true)) reporter_.warn(kept_->message());
}

void KeepGoingRunner::throw_if_failed() const {
  if (kept_) throw Error(*kept_);
}

}  // namespace bark
