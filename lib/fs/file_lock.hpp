#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "fs/file.hpp"

namespace bark {

// Holds flock(2) on a lock file until it is destroyed. The kernel frees it if we die.
class FileLock {
 public:
  // Throws ErrorKind::busy, naming the holder, if the time runs out. A missing lock file throws
  // with ENOENT: it is never made here.
  [[nodiscard]] static FileLock acquire(const Path& path, Duration timeout);
  // Nothing if the time runs out.
  [[nodiscard]] static std::optional<FileLock> try_acquire(const Path& path, Duration timeout = {});

 private:
  explicit FileLock(File file) : file_(std::move(file)) {}

  File file_;
};

// Calls `attempt` with some of the time that is left, until it gives true or the time is up. After
// a cancellation, at most one more second is left.
[[nodiscard]] bool keep_trying(const Context& context, Duration timeout,
                               const std::function<bool(Duration)>& attempt);

struct LockHolder {
  int pid = 0;
  std::string name;  // of its program; may be empty
  bool stopped = false;

  [[nodiscard]] std::string describe() const;  // "process 12 (bark, stopped)"
};

// Who held flock(2) on which files when this was made, as far as /proc tells. The kernel is slow to
// give that, so one table should serve many questions.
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
