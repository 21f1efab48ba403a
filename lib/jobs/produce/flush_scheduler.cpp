#include "jobs/produce/flush_scheduler.hpp"

#include <algorithm>

#include "base/limits.hpp"

namespace bark {
namespace {

using namespace std::chrono_literals;

constexpr Clock::duration default_linger = 5ms;
constexpr Clock::duration default_flush_spacing = 500us;
// A sync delays the next line, so slow but steady input must not count as idle.
constexpr Clock::duration idle_before_sync = 50ms;
constexpr Clock::duration max_unsynced_time = 1s;
// Even a fast writer leaves its pipe empty for moments. This many unflushed bytes identify one.
constexpr std::size_t bulk_flow_bytes = 32 * kib;

}  // namespace

FlushScheduler::FlushScheduler(Durability durability, std::optional<Duration> linger)
    : durability_(durability),
      // The clock counts nanoseconds, and would overflow on centuries.
      linger_(linger ? std::min<Duration>(*linger, 24h * 365) : default_linger),
      spacing_(linger ? linger_ : default_flush_spacing) {}

void FlushScheduler::on_read(std::size_t bytes, Clock::time_point now) {
  if (!first_unflushed_) first_unflushed_ = now;
  if (!first_unsynced_) first_unsynced_ = now;
  last_read_ = now;
  unflushed_bytes_ += bytes;
}

void FlushScheduler::on_done(Action action, Clock::time_point now) {
  if (first_unflushed_) last_flush_ = now;
  first_unflushed_.reset();
  unflushed_bytes_ = 0;
  if (action == Action::sync) first_unsynced_.reset();
}

std::optional<FlushScheduler::Plan> FlushScheduler::plan_flush(InputReadiness input_state) const {
  if (!first_unflushed_ || input_state == InputReadiness::file) return std::nullopt;
  const Clock::time_point first = *first_unflushed_;
  Clock::time_point when = first + linger_;
  if (input_state == InputReadiness::idle && durability_ == Durability::receipts) {
    when = first;
  } else if (input_state == InputReadiness::idle && unflushed_bytes_ >= bulk_flow_bytes) {
    when = std::min(when, last_read_ + spacing_);
  } else if (input_state == InputReadiness::idle) {
    when = last_flush_ ? std::min(when, *last_flush_ + spacing_) : first;
  }
  return Plan{durability_ == Durability::receipts ? Action::sync : Action::flush, when};
}

std::optional<FlushScheduler::Plan> FlushScheduler::plan(InputReadiness input_state) const {
  const std::optional<Plan> flush = plan_flush(input_state);
  if (!first_unsynced_ || durability_ == Durability::none) return flush;
  Clock::time_point when = *first_unsynced_ + max_unsynced_time;
  if (input_state == InputReadiness::idle && !flush)
    when = std::min(when, last_read_ + idle_before_sync);
  return flush && flush->when < when ? flush : Plan{Action::sync, when};
}

}  // namespace bark
