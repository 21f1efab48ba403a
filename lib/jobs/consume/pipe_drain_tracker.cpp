#include "jobs/consume/pipe_drain_tracker.hpp"

#include <algorithm>
#include <limits>

#include "base/limits.hpp"

namespace bark {
namespace {

// A window of this size is no limit at all: writes then block when the pipe is full.
constexpr std::int64_t open_window = mib;
constexpr Duration quick_sample{25};
constexpr Duration slow_sample{200};

// A socket reports only whether a whole write was read, so its first write is one record.
std::int64_t first_window_for(OutputKind kind) {
  if (kind == OutputKind::other) return open_window;
  return kind == OutputKind::pipe ? 256 : 1;
}

}  // namespace

PipeDrainTracker::PipeDrainTracker(Output& out)
    : out_(out),
      drained_(out.written()),
      written_(drained_),
      window_(first_window_for(out.kind())),
      sample_start_(drained_) {}

std::int64_t PipeDrainTracker::limit() const {
  return window_ >= open_window ? std::numeric_limits<std::int64_t>::max() : drained_ + window_;
}

void PipeDrainTracker::update() {
  if (drained_ == out_.written()) return;
  const Clock::time_point now = Clock::now();
  const std::int64_t unread = out_.unread().value_or(0);
  const bool wrote = out_.written() != written_;
  // Other processes may write to the same pipe, so that it is never seen empty. But it is first in,
  // first out, so any fall in the unread bytes brings ours closer to being read.
  const std::int64_t drop = std::max<std::int64_t>(unread_ - unread, 0);
  ahead_ = wrote ? unread : std::clamp<std::int64_t>(ahead_ - drop, 0, unread);
  if (wrote && drained_ == written_) {
    sample_start_ = drained_;  // the reader had nothing to do until now
    sample_started_ = now;
  }
  if (wrote || drop > 0) last_activity_ = now;
  written_ = out_.written();
  unread_ = unread;
  drained_ = std::max(drained_, written_ - ahead_);
  if (out_.kind() != OutputKind::other) adjust_window(now);
}

void PipeDrainTracker::adjust_window(Clock::time_point now) {
  const std::int64_t done = drained_ - sample_start_;
  const Clock::duration elapsed = now - sample_started_;
  if (done < window_ && (elapsed < slow_sample || done == 0)) return;
  if (elapsed < quick_sample) window_ = std::min(window_ * 8, open_window);
  if (elapsed >= slow_sample) window_ = std::clamp<std::int64_t>(done / 2, 1, window_);
  sample_start_ = drained_;
  sample_started_ = now;
}

void PipeDrainTracker::flush() {
  out_.flush();
  update();
}

void PipeDrainTracker::flush_if_full() {
  out_.flush_if_full();
  if (out_.written() != written_) update();
}

Clock::time_point PipeDrainTracker::next_update() const {
  if (drained_ == out_.written()) return Clock::time_point::max();
  const Clock::time_point now = Clock::now();
  return now + std::clamp<Clock::duration>((now - last_activity_) / 4,
                                           std::chrono::microseconds(100), Duration(100));
}

}  // namespace bark
