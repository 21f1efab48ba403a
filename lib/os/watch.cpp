#include "os/watch.hpp"

#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/error.hpp"
#include "os/signals.hpp"

namespace bark {
namespace {

constexpr Duration polling_interval{50};

}  // namespace

bool sleep_until(Clock::time_point deadline, const Output* output, int descriptor) {
  std::array<pollfd, 3> watched{{{descriptor, POLLIN, 0},
                                 {output != nullptr ? output->descriptor() : -1, 0, 0},
                                 {stop_descriptor(), POLLIN, 0}}};
  const Clock::time_point now = Clock::now();
  const std::chrono::nanoseconds left = std::max(deadline, now) - now;
  const timespec timeout{left.count() / 1'000'000'000, left.count() % 1'000'000'000};
  if (ppoll(watched.data(), watched.size(), &timeout, nullptr) <= 0) return false;
  if (watched[1].revents != 0) fail(Fault::output_closed, "the reader of our output has left");
  return watched[0].revents != 0;
}

Watch::~Watch() {
  if (inotify_ >= 0) close(inotify_);
}

void Watch::add(Path folder, std::size_t token, WatchFor events) {
  wanted_.push_back({std::move(folder), token, events});
}

void Watch::remove(std::size_t token) {
  std::erase_if(wanted_, [&](const Wanted& wanted) { return wanted.token == token; });
  for (auto entry = tokens_.begin(); entry != tokens_.end();) {
    const bool matches = entry->second == token;
    if (matches && tokens_.count(entry->first) == 1) inotify_rm_watch(inotify_, entry->first);
    entry = matches ? tokens_.erase(entry) : std::next(entry);
  }
}

Changes Watch::wait(Clock::time_point deadline, const Output* output) {
  if (!wanted_.empty()) return start_watching();
  Changes changes{.unknown = polling_};
  if (polling_) deadline = std::min(deadline, Clock::now() + polling_interval);
  if (sleep_until(deadline, output, inotify_)) read_events(changes);
  return changes;
}

Changes Watch::start_watching() {
  if (inotify_ < 0 && !polling_) {
    inotify_ = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    if (inotify_ < 0) fall_back_to_polling(errno);
  }
  Changes changes;
  for (const Wanted& wanted : std::exchange(wanted_, {})) {
    changes.tokens.push_back(wanted.token);
    if (inotify_ < 0) continue;
    const std::uint32_t events = IN_MASK_ADD | IN_CREATE | IN_DELETE | IN_MOVE | IN_MOVE_SELF |
                                 (wanted.events == WatchFor::writes ? IN_MODIFY : IN_CLOSE_WRITE);
    const int watch = inotify_add_watch(inotify_, wanted.folder.c_str(), events);
    if (watch >= 0) {
      tokens_.emplace(watch, wanted.token);
    } else if (errno != ENOENT) {
      fall_back_to_polling(errno);
    }
  }
  return changes;
}

void Watch::fall_back_to_polling(int code) {
  if (std::exchange(polling_, true)) return;
  reporter_.warn(format("cannot use inotify: {}; looking for changes every {} ms instead",
                        std::generic_category().message(code), polling_interval.count()));
}

void Watch::read_events(Changes& changes) {
  alignas(inotify_event) std::array<char, 16384> events;  // NOLINT(*-member-init): read fills it
  const ssize_t size = read(inotify_, events.data(), events.size());
  for (ssize_t at = 0; at < size;) {
    const auto* event = reinterpret_cast<const inotify_event*>(events.data() + at);
    changes.unknown = changes.unknown || (event->mask & IN_Q_OVERFLOW) != 0;
    const auto [first, last] = tokens_.equal_range(event->wd);
    for (auto entry = first; entry != last; ++entry) changes.tokens.push_back(entry->second);
    at += static_cast<ssize_t>(sizeof(inotify_event) + event->len);
  }
  std::ranges::sort(changes.tokens);
  changes.tokens.erase(std::unique(changes.tokens.begin(), changes.tokens.end()),
                       changes.tokens.end());
}

}  // namespace bark
