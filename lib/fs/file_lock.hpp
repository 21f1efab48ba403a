#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "fs/file.hpp"

namespace bark {

// Holds flock(2) on a lock file until it is destroyed. The kernel releases it if the process dies.
class FileLock {
 public:
  // Throws ErrorCode::lock_timed_out, naming the holder. The lock file must exist, or this throws
  // with ENOENT.
  [[nodiscard]] static FileLock acquire(const Path& path, Duration timeout);
  // Returns nullopt on a time-out.
  [[nodiscard]] static std::optional<FileLock> try_acquire(const Path& path, Duration timeout = {});

 private:
  explicit FileLock(File file) : file_(std::move(file)) {}

  File file_;
};

// Calls `attempt` with at most a second at a time, until it returns true or `timeout` has passed. A
// cancellation cuts the remaining time to one second.
[[nodiscard]] bool retry_until_timeout(const Context& context, Duration timeout,
                                       const std::function<bool(Duration)>& attempt);

// Takes an exclusive lock on one byte, as retry_until_timeout() waits. Returns false on a time-out.
[[nodiscard]] bool await_byte_lock(const File& file, std::int64_t byte, Duration timeout);

struct LockHolder {
  int pid = 0;
  std::string name;  // of its program; may be empty
  bool stopped = false;

  [[nodiscard]] std::string describe() const;  // "process 12 (bark, stopped)"
};

// A snapshot of /proc/locks: which process holds flock(2) on which file. Reading that is slow, so
// use one table for many lookups.
class LockTable {
 public:
  LockTable();
  [[nodiscard]] std::optional<LockHolder> holder(const Path& path) const;

 private:
  struct Entry {
    std::uint64_t device = 0;
    int pid = 0;
  };

  std::multimap<std::uint64_t, Entry> by_inode_;
};

}  // namespace bark
