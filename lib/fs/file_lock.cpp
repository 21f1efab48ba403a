#include "fs/file_lock.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "base/error.hpp"
#include "base/quote.hpp"
#include "base/time.hpp"
#include "base/units.hpp"
#include "fs/folder.hpp"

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

// Reads "major:minor" in the stream's current base.
std::uint64_t read_device(std::istream& fields) {
  unsigned major_number = 0;
  unsigned minor_number = 0;
  char colon = 0;
  fields >> major_number >> colon >> minor_number;
  return makedev(major_number, minor_number);
}

// The device of the file's superblock, which is what /proc/locks shows. On btrfs and overlayfs,
// stat(2) gives another one, for each subvolume or layer.
std::optional<std::uint64_t> device_of_mount(const Path& path) {
  struct statx raw {};
  if (::statx(AT_FDCWD, path.c_str(), 0, STATX_MNT_ID, &raw) != 0) return std::nullopt;
  std::ifstream mounts("/proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    std::istringstream fields(line);  // "36 35 98:0 ..."
    std::uint64_t mount = 0;
    std::uint64_t parent = 0;
    fields >> mount >> parent;
    if (mount == raw.stx_mnt_id) return read_device(fields);
  }
  return std::nullopt;
}

// Also returns true if this user may not list the process's descriptors.
bool may_have_open(const Context& context, int pid, FileId file) {
  const Path folder(context, format("/proc/{}/fd", pid));
  std::vector<std::string> names;
  if (folder.disk().list(folder, names) != 0) return true;
  return std::ranges::any_of(names, [&](const std::string& name) {
    FileStatus status;
    const int result = folder.disk().status(folder / name, status);
    return result == -EACCES || (result == 0 && status.id == file);
  });
}

}  // namespace

bool retry_until_timeout(const Context& context, Duration timeout,
                         const std::function<bool(Duration)>& attempt) {
  constexpr Duration second{1000};
  Clock::time_point deadline = Clock::now() + timeout;
  for (Duration left = timeout; !attempt(std::min(left, second));) {
    if (context.cancellation.requested()) deadline = std::min(deadline, Clock::now() + second);
    left = std::chrono::ceil<Duration>(deadline - Clock::now());
    if (left <= Duration::zero()) return false;
  }
  return true;
}

std::optional<FileLock> FileLock::try_acquire(const Path& path, Duration timeout) {
  while (true) {
    File file(path, Access::update);
    const auto attempt = [&](Duration time) { return file.lock(LockAction::exclusive, time); };
    if (!retry_until_timeout(path.context(), timeout, attempt)) return std::nullopt;
    // If the file was removed during the wait, its lock excludes no one: open the new file.
    const std::optional<FileStatus> named = status_of(path);
    if (named && named->id == file.status().id) return FileLock(std::move(file));
  }
}

FileLock FileLock::acquire(const Path& path, Duration timeout) {
  const Clock::time_point start = Clock::now();
  if (std::optional<FileLock> lock = try_acquire(path, timeout)) return std::move(*lock);
  const Duration waited = std::min(timeout, std::chrono::ceil<Duration>(Clock::now() - start));
  const std::optional<LockHolder> holder = LockTable().holder(path);
  throw Error(ErrorCode::lock_timed_out,
              format("cannot lock {} within {}: {} holds it", path, format_duration(waited),
                     holder ? holder->describe() : "another process") +
                  hint(Hint::lock_timed_out));
}

std::string LockHolder::describe() const {
  if (name.empty()) return format("process {}", pid);
  return format("process {} ({}{})", pid, name, stopped ? ", stopped" : "");
}

bool await_byte_lock(const File& file, std::int64_t byte, Duration timeout) {
  return retry_until_timeout(file.path().context(), timeout, [&](Duration time) {
    return file.lock_byte(byte, LockAction::exclusive, time);
  });
}

LockTable::LockTable() {
  std::ifstream locks("/proc/locks");
  for (std::string line; std::getline(locks, line);) {
    // "1: FLOCK ADVISORY WRITE 12 fe:00:345 0 EOF"; a waiter has "->" before the kind.
    std::string skipped;
    std::string kind;
    Entry entry;
    std::istringstream fields(line);
    fields >> skipped >> kind >> skipped >> skipped >> entry.pid >> std::hex;
    entry.device = read_device(fields);
    char colon = 0;
    std::uint64_t inode = 0;
    fields >> colon >> std::dec >> inode;
    if (fields && kind == "FLOCK" && entry.pid > 0) by_inode_.emplace(inode, entry);
  }
}

std::optional<LockHolder> LockTable::holder(const Path& path) const {
  FileStatus status;
  if (by_inode_.empty() || path.disk().status(path, status) != 0) return std::nullopt;
  for (auto [at, end] = by_inode_.equal_range(status.id.inode); at != end; ++at) {
    const Entry& entry = at->second;
    // Subvolumes share a superblock and repeat inode numbers, so we check the process's files too.
    if (entry.device == status.id.device || (entry.device == device_of_mount(path) &&
                                             may_have_open(path.context(), entry.pid, status.id))) {
      return describe_process(entry.pid);
    }
  }
  return std::nullopt;
}

}  // namespace bark
