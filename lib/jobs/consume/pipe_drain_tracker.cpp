#include "jobs/consume/pipe_drain_tracker.hpp"

#include <algorithm>
#include <limits>

#include "base/limits.hpp"

namespace bark {
namespace {

// From here on, the size of the pipe is the only limit, and writes block.
constexpr std::int64_t open_window = mib;
constexpr Duration quick_lap{25};
constexpr Duration slow_lap{200};

// A socket tells only whether a whole write was read, so its first write is one record.
std::int64_t first_window_for(OutputKind kind) {
  if (kind == OutputKind::other) return open_window;
  return kind == OutputKind::pipe ? 256 : 1;
}

}  // namespace

PipeDrainTracker::PipeDrainTracker(Output& out)
    : out_(out),
      taken_(out.written()),
      written_(taken_),
      window_(first_window_for(out.kind())),
      lap_start_(taken_) {}

std::int64_t PipeDrainTracker::limit() const {
  return window_ >= open_window ? std::numeric_limits<std::int64_t>::max() : taken_ + window_;
}

void PipeDrainTracker::look() {
  if (taken_ == out_.written()) return;
  const Clock::time_point now = Clock::now();
  const std::int64_t unread = out_.unread().value_or(0);
  const bool wrote = out_.written() != written_;
  // Other processes may write to the same pipe, so that it is never seen empty. But it is first in,
  // first out, and each drop in its content was taken from in front.
  const std::int64_t drop = std::max<std::int64_t>(unread_ - unread, 0);
  ahead_ = wrote ? unread : std::clamp<std::int64_t>(ahead_ - drop, 0, unread);
  if (wrote && taken_ == written_) {
    lap_start_ = taken_;  // the reader had nothing to do until now
    lap_started_ = now;
  }
  if (wrote || drop > 0) last_movement_ = now;
  written_ = out_.written();
  unread_ = unread;
  taken_ = std::max(taken_, written_ - ahead_);
  if (out_.kind() != OutputKind::other) adjust_window(now);
}

void PipeDrainTracker::adjust_window(Clock::time_point now) {
  const std::int64_t done = taken_ - lap_start_;
  const Clock::duration lap = now - lap_started_;
  if (done < window_ && (lap < slow_lap || done == 0)) return;
  if (lap < quick_lap) window_ = std::min(window_ * 8, open_window);
  if (lap >= slow_lap) window_ = std::clamp<std::int64_t>(done / 2, 1, window_);
  lap_start_ = taken_;
  lap_started_ = now;
}

void PipeDrainTracker::flush() {
  out_.flush();
  look();
}

void PipeDrainTracker::flush_if_full() {
  out_.flush_if_full();
  if (out_.written() != written_) look();
}

Clock::time_point PipeDrainTracker::next_look() const {
  if (taken_ == out_.written()) return Clock::time_point::max();
  const Clock::time_point now = Clock::now();
  return now + std::clamp<Clock::duration>((now - last_movement_) / 4,
                                           std::chrono::microseconds(100), Duration(100));
}

}  // namespace bark
