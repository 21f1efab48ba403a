#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>

#include "base/cancellation.hpp"
#include "base/limits.hpp"
#include "base/reporter.hpp"
#include "base/time.hpp"
#include "fs/disk.hpp"

namespace bark {

// One try for a lock, which may block for the time given. It returns as Disk::lock() does.
using LockAttempt = std::function<int(Duration)>;
// Waits up to `timeout` for a lock, and returns the result of the last attempt. It may return
// early: the caller has the deadline.
using LockWait = int (*)(Duration timeout, const LockAttempt& attempt);

// Sleeps between attempts that do not block, and so needs no signal.
int poll_for_lock(Duration timeout, const LockAttempt& attempt);

// The soft RLIMIT_NOFILE, up to max_descriptors.
[[nodiscard]] int descriptor_limit();

// What all the work of one context may hold at once. Each user takes a stated share.
struct Budget {
  int descriptors = descriptor_limit();
  std::int64_t memory_bytes = 256 * mib;
  std::atomic<std::size_t> open_segments = 0;  // that appenders hold, out of `descriptors`
};

// All that the library needs from the program around it; the library has no global state. Each Path
// points to a context, so a LogDirectory passes its own to every file below it. A context must
// outlive its paths. It may be shared by threads once it is set up.
struct Context {
  Reporter& reporter;
  Cancellation& cancellation;
  Disk* disk = &system_disk();
  std::function<Timestamp()> now = wall_time;
  LockWait wait_for_lock = poll_for_lock;
  Duration lock_timeout{30'000};
  mutable Budget budget;

  [[nodiscard]] Path path(std::string text) const { return {*this, std::move(text)}; }
};

}  // namespace bark
