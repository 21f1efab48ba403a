#include "jobs/produce/pace.hpp"

#include <algorithm>

#include "base/limits.hpp"

namespace bark {
namespace {

using namespace std::chrono_literals;

constexpr Clock::duration default_linger = 5ms;
constexpr Clock::duration default_flush_spacing = 500us;
// A sync holds up the next line, so a steady trickle must not count as idle.
constexpr Clock::duration idle_before_sync = 50ms;
constexpr Clock::duration longest_unsynced = 1s;
// A fast writer leaves its pipe empty for moments. This much since the last flush marks one.
constexpr std::size_t bulk_flow_bytes = 32 * kib;

}  // namespace

ProducePace::ProducePace(Durability durability, std::optional<Duration> linger)
    : durability_(durability),
      // The clock counts nanoseconds, and would overflow on centuries.
      linger_(linger ? std::min<Duration>(*linger, 24h * 365) : default_linger),
      spacing_(linger ? linger_ : default_flush_spacing) {}

void ProducePace::note_read(std::size_t bytes, Clock::time_point now) {
  if (!first_unflushed_) first_unflushed_ = now;
  if (!first_unsynced_) first_unsynced_ = now;
  last_read_ = now;
  unflushed_bytes_ += bytes;
}

void ProducePace::note_done(Action action, Clock::time_point now) {
  if (first_unflushed_) last_flush_ = now;
  first_unflushed_.reset();
  unflushed_bytes_ = 0;
  if (action == Action::sync) first_unsynced_.reset();
}

std::optional<ProducePace::Plan> ProducePace::plan_flush(Supply supply) const {
  if (!first_unflushed_ || supply == Supply::file) return std::nullopt;
  const Clock::time_point first = *first_unflushed_;
  Clock::time_point when = first + linger_;
  if (supply == Supply::dry && durability_ == Durability::receipts) {
    when = first;
  } else if (supply == Supply::dry && unflushed_bytes_ >= bulk_flow_bytes) {
    when = std::min(when, last_read_ + spacing_);
  } else if (supply == Supply::dry) {
    when = last_flush_ ? std::min(when, *last_flush_ + spacing_) : first;
  }
  return Plan{durability_ == Durability::receipts ? Action::sync : Action::flush, when};
}

std::optional<ProducePace::Plan> ProducePace::plan(Supply supply) const {
  const std::optional<Plan> flush = plan_flush(supply);
  if (!first_unsynced_ || durability_ == Durability::none) return flush;
  Clock::time_point when = *first_unsynced_ + longest_unsynced;
  if (supply == Supply::dry && !flush) when = std::min(when, last_read_ + idle_before_sync);
  return flush && flush->when < when ? flush : Plan{Action::sync, when};
}

}  // namespace bark
