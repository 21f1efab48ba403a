#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <vector>

#include "base/reporter.hpp"
#include "base/time.hpp"
#include "fs/path.hpp"
#include "process/output.hpp"

namespace bark {

enum class WatchFor {
  writes,  // files of the folder being written, made, renamed or removed
  closes,  // the same, but being closed by a writer in place of being written
};

// What woke a waiter.
struct Changes {
  bool unknown = false;  // anything may have changed: look at all of it
  std::vector<std::size_t> tokens;
};

// Sleeps until a folder changes. It takes an inotify instance only at the first wait, since closing
// one is slow. Where inotify cannot be had, or has run out of watches, it warns once, and wait()
// gives the tokens of the unwatched folders in turn, each at least once a second.
class Watch {
 public:
  explicit Watch(Reporter& reporter) : reporter_(reporter) {}
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  // The next wait returns at once with this token, since the folder may have changed in between.
  // A folder that is missing is not watched.
  void add(Path folder, std::size_t token, WatchFor events = WatchFor::writes);
  void remove(std::size_t token);

  // Also returns at the deadline and when we are asked to stop. Throws ErrorKind::output_closed as
  // soon as the reader of `output` leaves, unless that is null.
  [[nodiscard]] Changes wait(Clock::time_point deadline, const Output* output);

  // To be called about once a second. Adds the tokens of the folders that may change without an
  // event, as on NFS or FUSE, and in turn a few of the others, in case an event was missed.
  void add_rechecks(Changes& changes);
  // Whether wait() gives this token for want of inotify, rather than for an event.
  [[nodiscard]] bool is_polled(std::size_t token) const {
    return unwatched_.tokens.contains(token);
  }

 private:
  // Tokens that are given a few at a time, in turn.
  struct RoundRobin {
    std::set<std::size_t> tokens;
    std::size_t next = 0;

    void take(std::size_t count, Changes& changes);
  };

  struct Wanted {
    Path folder;
    std::size_t token;
    WatchFor events;
  };

  Changes start_watching();
  void fall_back_to_polling(int code);
  void read_events(Changes& changes);

  Reporter& reporter_;
  std::vector<Wanted> wanted_;
  std::multimap<int, std::size_t> tokens_;  // by inotify's watch descriptor
  RoundRobin local_;                        // on a filesystem where inotify sees every change
  RoundRobin remote_;                       // on any other, or missing
  RoundRobin unwatched_;                    // for want of inotify
  Clock::time_point next_poll_;
  int inotify_ = -1;
  bool polling_ = false;
};

// Sleeps with the same early ends as Watch::wait. True if `descriptor` became readable.
bool sleep_until(Clock::time_point deadline, const Output* output, int descriptor = -1);

}  // namespace bark
