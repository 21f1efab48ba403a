#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <vector>

#include "fs/context.hpp"

namespace bark {

// What may have changed. A token is the number under which the caller registered a folder or log.
struct Changes {
  std::vector<std::size_t> tokens;
  bool unknown = false;     // anything may have changed, as after an inotify overflow
  bool is_recheck = false;  // the periodic check was due, so new topics are worth a search too

  // If `unknown` is set, lists every token below `count`.
  void expand(std::size_t count);
};

// The arguments for one poll(2).
struct Wait {
  int descriptor = -1;  // to poll for input, or -1
  Clock::time_point deadline = Clock::time_point::max();
  bool is_ready = false;  // there are changes already, so the poll can be skipped
};

// Reports changes to an event loop, and never sleeps itself. The loop calls prepare_wait(), polls,
// and calls collect_changes(). A change after prepare_wait() makes the descriptor readable or is
// found by the deadline, so no wake-up is lost. Use from one thread.
class Pollable {
 public:
  explicit Pollable(const Context& context) : context_(context) {}
  Pollable(const Pollable&) = delete;
  Pollable& operator=(const Pollable&) = delete;
  virtual ~Pollable() = default;

  [[nodiscard]] const Context& context() const { return context_; }

  [[nodiscard]] virtual Wait prepare_wait() = 0;
  // `is_readable` is the result of the poll. Passing it saves a read(2) after a time-out.
  [[nodiscard]] virtual Changes collect_changes(bool is_readable) = 0;
  // Adds what may have changed without an event. The loop calls this about once a second.
  virtual void add_rechecks(Changes& changes) { changes.unknown = true; }

 private:
  const Context& context_;
};

// A watch always reports files that are created, renamed or removed, and also one of these.
enum class WatchFor { writes, closes_after_write };

// Watches folders with inotify. The instance is created at the first wait, because closing one is
// slow. If inotify is unavailable or out of watches, the Watch warns once, and then reports the
// unwatched folders in turn, each at least once a second.
class Watch final : public Pollable {
 public:
  using Pollable::Pollable;
  ~Watch() override;

  // The next wait reports `token` at once, because the folder may change before the watch starts.
  // A missing folder is only rechecked.
  void add(Path folder, std::size_t token, WatchFor events = WatchFor::writes);
  void remove(std::size_t token);

  [[nodiscard]] Wait prepare_wait() override;
  [[nodiscard]] Changes collect_changes(bool is_readable) override;
  // Adds all folders on filesystems such as NFS and FUSE, and a few of the others in turn.
  void add_rechecks(Changes& changes) override;
  // Whether `token` is reported on a timer, and not for an event.
  [[nodiscard]] bool is_polled(std::size_t token) const { return polled_.tokens.contains(token); }

 private:
  struct RoundRobin {
    std::set<std::size_t> tokens;
    std::size_t next = 0;

    void add_next(std::size_t count, Changes& changes);
  };

  struct Request {
    Path folder;
    std::size_t token;
    WatchFor events;
  };

  Changes start_watching();
  void fall_back_to_polling(int code);
  void read_events(Changes& changes);

  std::vector<Request> requests_;           // not yet passed to inotify
  std::multimap<int, std::size_t> tokens_;  // by inotify's watch descriptor
  RoundRobin local_;                        // on a filesystem where inotify sees every change
  RoundRobin remote_;                       // on any other filesystem, or missing
  RoundRobin polled_;                       // without an inotify watch
  Clock::time_point next_poll_;
  int inotify_ = -1;
  bool polling_ = false;
};

}  // namespace bark
