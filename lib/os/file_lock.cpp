#include "os/file_lock.hpp"

#include <sys/sysmacros.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "base/error.hpp"
#include "base/quote.hpp"
#include "base/time.hpp"
#include "base/units.hpp"
#include "os/folder.hpp"
#include "os/signals.hpp"

namespace bark {
namespace {

LockHolder describe_process(int pid) {
  LockHolder holder{.pid = pid};
  std::string line;  // "12 (name) S ..."
  std::getline(std::ifstream(format("/proc/{}/stat", pid)), line);
  const std::size_t open = line.find('(');
  const std::size_t close = line.rfind(") ");
  if (open == std::string::npos || close == std::string::npos) return holder;
  holder.name = printable(line.substr(open + 1, close - open - 1));
  holder.stopped = line[close + 2] == 'T' || line[close + 2] == 't';
  return holder;
}

}  // namespace

bool keep_trying(Duration timeout, const std::function<bool(Duration)>& attempt) {
  constexpr Duration second{1000};
  Clock::time_point deadline = Clock::now() + timeout;
  for (Duration left = timeout; !attempt(std::min(left, second));) {
    if (stop_requested()) deadline = std::min(deadline, Clock::now() + second);
    left = std::chrono::ceil<Duration>(deadline - Clock::now());
    if (left <= Duration::zero()) return false;
  }
  return true;
}

std::optional<FileLock> FileLock::try_acquire(const Path& path, Duration timeout) {
  while (true) {
    File file(path, Access::update);
    const auto attempt = [&](Duration time) { return file.lock(LockAction::exclusive, time); };
    if (!keep_trying(timeout, attempt)) return std::nullopt;
    // If the file was removed while we waited, its lock keeps nobody out.
    const std::optional<FileStatus> named = status_of(path);
    if (named && named->id == file.status().id) return FileLock(std::move(file));
  }
}

FileLock FileLock::acquire(const Path& path, Duration timeout) {
  const Clock::time_point start = Clock::now();
  if (std::optional<FileLock> lock = try_acquire(path, timeout)) return std::move(*lock);
  const Duration waited = std::min(timeout, std::chrono::ceil<Duration>(Clock::now() - start));
  const std::optional<LockHolder> holder = LockTable().holder(path);
  fail(Fault::busy, "cannot lock {} within {}: {} holds it; let it finish, or raise --lock-timeout",
       path, format_duration(waited), holder ? holder->describe() : "another process");
}

std::string LockHolder::describe() const {
  if (name.empty()) return format("process {}", pid);
  return format("process {} ({}{})", pid, name, stopped ? ", stopped" : "");
}

LockTable::LockTable() {
  std::ifstream locks("/proc/locks");
  for (std::string line; std::getline(locks, line);) {
    // "1: FLOCK ADVISORY WRITE 12 fe:00:345 0 EOF"; a waiter has "->" before the kind.
    std::string skipped;
    std::string kind;
    std::string file;
    int pid = 0;
    std::istringstream(line) >> skipped >> kind >> skipped >> skipped >> pid >> file;
    if (kind == "FLOCK" && pid > 0) pids_.emplace(file, pid);
  }
}

std::optional<LockHolder> LockTable::holder(const Path& path) const {
  FileStatus status;
  if (pids_.empty() || disk().status(path, status) != 0) return std::nullopt;
  const auto found = pids_.find(format("{:02x}:{:02x}:{}", major(status.id.device),
                                       minor(status.id.device), status.id.inode));
  if (found == pids_.end()) return std::nullopt;
  return describe_process(found->second);
}

}  // namespace bark
