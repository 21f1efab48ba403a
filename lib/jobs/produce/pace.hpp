#pragma once

#include <cstddef>
#include <optional>

#include "base/time.hpp"

namespace bark {

// When what a producer has read is made durable.
enum class Durability {
  none,      // never
  synced,    // when input goes idle, once a second, and at the end
  receipts,  // in place of each flush, since whoever feeds us may be waiting for it
};

// Whether the next read would find something.
enum class Supply {
  file,     // always, so no record waits for company
  flowing,  // now
  dry,      // not now
};

// Decides when a producer flushes and syncs. It only does sums on the times that it is given.
class ProducePace {
 public:
  enum class Action { flush, sync };
  struct Plan {
    Action action;
    Clock::time_point when;
  };

  // A `linger` that the user chose is used in full. The default is only a bound: once input pauses,
  // records wait a small part of it.
  ProducePace(Durability durability, std::optional<Duration> linger);

  void note_read(std::size_t bytes, Clock::time_point now);
  void note_done(Action action, Clock::time_point now);
  // What is due first, unless more is read before then.
  [[nodiscard]] std::optional<Plan> plan(Supply supply) const;

 private:
  [[nodiscard]] std::optional<Plan> plan_flush(Supply supply) const;

  Durability durability_;
  Clock::duration linger_;
  Clock::duration spacing_;  // between the flushes of a trickle
  std::optional<Clock::time_point> first_unflushed_;
  std::optional<Clock::time_point> first_unsynced_;
  std::optional<Clock::time_point> last_flush_;
  Clock::time_point last_read_;
  std::size_t unflushed_bytes_ = 0;
};

}  // namespace bark
