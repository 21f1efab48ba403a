#pragma once

#include <atomic>
#include <mutex>

namespace bark {

// A request to stop, which long work checks and waits can poll for. Safe on any thread.
class Cancellation {
 public:
  Cancellation() = default;
  Cancellation(const Cancellation&) = delete;
  Cancellation& operator=(const Cancellation&) = delete;
  ~Cancellation();

  // May be called from a signal handler.
  void request();
  [[nodiscard]] bool requested() const { return requested_; }
  // Throws ErrorKind::interrupted.
  void throw_if_requested() const;
  // For poll(2): it is readable from the request on.
  [[nodiscard]] int descriptor() const;

 private:
  std::atomic<bool> requested_ = false;
  mutable std::once_flag event_made_;  // most commands never wait, and so never need the eventfd
  mutable std::atomic<int> event_ = -1;
};

}  // namespace bark
