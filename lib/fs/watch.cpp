#include "fs/watch.hpp"

#include <linux/magic.h>
#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <numeric>
#include <utility>

#include "base/error.hpp"

namespace bark {
namespace {

constexpr Duration polling_interval{50};
constexpr std::size_t polls_per_second = 20;
constexpr std::size_t tokens_per_turn = 50;

// inotify reports only the changes that pass through this kernel's mount of the filesystem.
bool is_on_local_filesystem(const Path& folder) {
  constexpr std::uint32_t zfs_magic = 0x2fc12fc1;
  constexpr std::array<std::uint32_t, 7> local{
      EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC,       BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC,
      TMPFS_MAGIC,      OVERLAYFS_SUPER_MAGIC, zfs_magic};
  struct statfs status {};
  return statfs(folder.c_str(), &status) == 0 &&
         std::ranges::count(local, static_cast<std::uint32_t>(status.f_type)) > 0;
}

void sort_tokens(Changes& changes) {
  std::ranges::sort(changes.tokens);
  changes.tokens.erase(std::unique(changes.tokens.begin(), changes.tokens.end()),
                       changes.tokens.end());
}

}  // namespace

void Changes::expand(std::size_t count) {
  if (!unknown) return;
  tokens.resize(count);
  std::iota(tokens.begin(), tokens.end(), std::size_t{0});
}

Watch::~Watch() {
  if (inotify_ >= 0) close(inotify_);
}

void Watch::add(Path folder, std::size_t token, WatchFor events) {
  requests_.push_back({std::move(folder), token, events});
}

void Watch::remove(std::size_t token) {
  std::erase_if(requests_, [&](const Request& request) { return request.token == token; });
  for (RoundRobin* kind : {&local_, &remote_, &polled_}) kind->tokens.erase(token);
  for (auto entry = tokens_.begin(); entry != tokens_.end();) {
    const bool matches = entry->second == token;
    if (matches && tokens_.count(entry->first) == 1) inotify_rm_watch(inotify_, entry->first);
    entry = matches ? tokens_.erase(entry) : std::next(entry);
  }
}

Wait Watch::prepare_wait() {
  return {inotify_, polled_.tokens.empty() ? Clock::time_point::max() : next_poll_,
          !requests_.empty()};
}

Changes Watch::collect_changes(bool is_readable) {
  if (!requests_.empty()) return start_watching();
  Changes changes;
  if (is_readable) read_events(changes);
  if (!polled_.tokens.empty() && Clock::now() >= next_poll_) {
    next_poll_ = Clock::now() + polling_interval;
    polled_.add_next(std::max(tokens_per_turn, polled_.tokens.size() / polls_per_second + 1),
                     changes);
  }
  sort_tokens(changes);
  return changes;
}

void Watch::add_rechecks(Changes& changes) {
  remote_.add_next(remote_.tokens.size(), changes);
  local_.add_next(tokens_per_turn, changes);
  sort_tokens(changes);
}

void Watch::RoundRobin::add_next(std::size_t count, Changes& changes) {
  auto token = tokens.lower_bound(next);
  for (count = std::min(count, tokens.size()); count > 0; --count, ++token) {
    if (token == tokens.end()) token = tokens.begin();
    changes.tokens.push_back(*token);
    next = *token + 1;
  }
}

Changes Watch::start_watching() {
  if (inotify_ < 0 && !polling_) {
    inotify_ = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    if (inotify_ < 0) fall_back_to_polling(errno);
  }
  Changes changes;
  for (const Request& request : std::exchange(requests_, {})) {
    changes.tokens.push_back(request.token);
    if (inotify_ < 0) {
      polled_.tokens.insert(request.token);
      continue;
    }
    const std::uint32_t events = IN_MASK_ADD | IN_CREATE | IN_DELETE | IN_MOVE | IN_MOVE_SELF |
                                 (request.events == WatchFor::writes ? IN_MODIFY : IN_CLOSE_WRITE);
    const int watch = inotify_add_watch(inotify_, request.folder.c_str(), events);
    if (watch >= 0) {
      tokens_.emplace(watch, request.token);
      (is_on_local_filesystem(request.folder) ? local_ : remote_).tokens.insert(request.token);
    } else if (errno == ENOENT) {
      remote_.tokens.insert(request.token);
    } else {
      fall_back_to_polling(errno);
      polled_.tokens.insert(request.token);
    }
  }
  return changes;
}

void Watch::fall_back_to_polling(int code) {
  if (std::exchange(polling_, true)) return;
  const std::string cause = code == ENOSPC ? "the limit fs.inotify.max_user_watches is reached"
                                           : std::generic_category().message(code);
  context().reporter.warn(format("cannot use inotify: {}; polling for changes instead", cause));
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
}

}  // namespace bark
