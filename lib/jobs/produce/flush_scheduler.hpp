#pragma once

#include <cstddef>
#include <optional>

#include "base/time.hpp"

namespace bark {

// When a producer syncs.
enum class Durability {
  none,      // never
  synced,    // when input goes idle, once a second, and at the end
  receipts,  // instead of each flush, because the input's writer may be waiting for a receipt
};

// Whether input is ready to be read.
enum class InputReadiness {
  file,      // always ready, so batches fill without lingering
  readable,  // ready now
  idle,      // a read would block
};

// Decides when a producer flushes and syncs. It does no I/O, and reads no clock.
class FlushScheduler {
 public:
  enum class Action { flush, sync };
  struct Plan {
    Action action;
    Clock::time_point when;
  };

  // An explicit `linger` is waited in full. The default is only an upper bound: once the input
  // pauses, records wait a fraction of it.
  FlushScheduler(Durability durability, std::optional<Duration> linger);

  void on_read(std::size_t bytes, Clock::time_point now);
  void on_done(Action action, Clock::time_point now);
  // The next action that is due, unless more input arrives before then.
  [[nodiscard]] std::optional<Plan> plan(InputReadiness input_state) const;

 private:
  [[nodiscard]] std::optional<Plan> plan_flush(InputReadiness input_state) const;

  Durability durability_;
  Clock::duration linger_;
  Clock::duration spacing_;  // between flushes of slow input
  std::optional<Clock::time_point> first_unflushed_;
  std::optional<Clock::time_point> first_unsynced_;
  std::optional<Clock::time_point> last_flush_;
  Clock::time_point last_read_;
  std::size_t unflushed_bytes_ = 0;
};

}  // namespace bark
