#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <array>
#include <boost/filesystem/directory.hpp>
#include <cerrno>
#include <cstdio>

#include "os/alarm.hpp"
#include "os/disk.hpp"

namespace bark {
namespace {

template <class Call>
auto retrying(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result < 0 ? -errno : result;
}

// Tries without blocking first, which spares the usual case a timer.
template <class Attempt>
int lock_within(Duration patience, Attempt attempt) {
  const auto outcome = [](int result) {
    if (result == 0) return 0;
    return errno == EINTR || errno == EACCES ? -EWOULDBLOCK : -errno;
  };
  const int result = outcome(attempt(false));
  if (result != -EWOULDBLOCK || patience <= Duration::zero()) return result;
  const Alarm alarm(patience);
  if (alarm.armed()) return outcome(attempt(true));
  usleep(1000);
  return outcome(attempt(false));
}

int convert_status(int result, const struct stat& raw, FileStatus& status) {
  if (result != 0) return -errno;
  status = {.id = {raw.st_dev, raw.st_ino},
            .size = raw.st_size,
            .modified = {raw.st_mtim.tv_sec * 1000 + raw.st_mtim.tv_nsec / 1'000'000},
            .mode = raw.st_mode & 07777U,
            .owner = raw.st_uid,
            .is_folder = S_ISDIR(raw.st_mode),
            .is_linked = raw.st_nlink > 0};
  return 0;
}

struct flock byte_range(std::int64_t byte, LockAction action) {
  constexpr std::array<short, 3> types{F_WRLCK, F_RDLCK, F_UNLCK};
  return {.l_type = types.at(static_cast<std::size_t>(action)),
          .l_whence = SEEK_SET,
          .l_start = byte,
          .l_len = 1};
}

class SystemDisk final : public Disk {
 public:
  int open(const Path& path, int flags, unsigned mode) override {
    return retrying([&] { return ::open(path.c_str(), flags | O_CLOEXEC, mode); });
  }
  void close(int handle) override { ::close(handle); }
  std::int64_t read(int handle, std::span<char> into, std::int64_t position) override {
    return retrying([&] { return ::pread(handle, into.data(), into.size(), position); });
  }
  std::int64_t write(int handle, std::string_view bytes, std::int64_t position) override {
    return retrying([&] { return ::pwrite(handle, bytes.data(), bytes.size(), position); });
  }
  int truncate(int handle, std::int64_t size) override {
    return retrying([&] { return ::ftruncate(handle, size); });
  }
  int sync(int handle) override {
    return retrying([&] { return ::fdatasync(handle); });
  }
  void start_writeback(int handle, std::int64_t position, std::int64_t size) override {
    // With no waiting flag, this leaves any write error for the next sync to find.
    ::sync_file_range(handle, position, size, SYNC_FILE_RANGE_WRITE);
  }
  int status(int handle, FileStatus& status) override {
    struct stat raw {};
    return convert_status(::fstat(handle, &raw), raw, status);
  }
  int set_mode(int handle, unsigned mode) override {
    return retrying([&] { return ::fchmod(handle, mode); });
  }
  int set_modified(int handle, Timestamp time) override {
    const std::array<timespec, 2> times{
        {{0, UTIME_OMIT}, {time.value / 1000, time.value % 1000 * 1'000'000}}};
    return retrying([&] { return ::futimens(handle, times.data()); });
  }

  int lock(int handle, LockAction action, Duration patience) override {
    constexpr std::array<int, 3> operations{LOCK_EX, LOCK_SH, LOCK_UN};
    const int operation = operations.at(static_cast<std::size_t>(action));
    return lock_within(
        patience, [&](bool wait) { return ::flock(handle, operation | (wait ? 0 : LOCK_NB)); });
  }
  int lock_byte(int handle, std::int64_t byte, LockAction action, Duration patience) override {
    const struct flock range = byte_range(byte, action);
    return lock_within(patience, [&](bool wait) {
      return ::fcntl(handle, wait ? F_OFD_SETLKW : F_OFD_SETLK, &range);
    });
  }
  int byte_is_locked(int handle, std::int64_t byte) override {
    struct flock range = byte_range(byte, LockAction::exclusive);
    if (::fcntl(handle, F_OFD_GETLK, &range) != 0) return -errno;
    return range.l_type == F_UNLCK ? 0 : 1;
  }

  int status(const Path& path, FileStatus& status) override {
    struct stat raw {};
    return convert_status(::stat(path.c_str(), &raw), raw, status);
  }
  int rename(const Path& from, const Path& to) override {
    return retrying([&] { return std::rename(from.c_str(), to.c_str()); });
  }
  int remove(const Path& path) override {
    return retrying([&] { return std::remove(path.c_str()); });
  }
  int make_folder(const Path& path) override {
    return retrying([&] { return ::mkdir(path.c_str(), 0777); });
  }
  int list(const Path& folder, std::vector<std::string>& names) override {
    boost::system::error_code error;
    for (boost::filesystem::directory_iterator entry(folder.native(), error), end;
         !error && entry != end; entry.increment(error)) {
      names.push_back(entry->path().filename().native());
    }
    return -error.value();
  }

  std::optional<std::string> network_filesystem(const Path& path) override {
    struct statfs raw {};
    if (::statfs(path.c_str(), &raw) != 0) return std::nullopt;
    switch (static_cast<std::uint32_t>(raw.f_type)) {
      case 0x6969:
        return "NFS";
      case 0x517b:
      case 0xfe534d42:
      case 0xff534d42:
        return "SMB";
      case 0x01021997:
        return "9p";
      default:
        return std::nullopt;
    }
  }
  std::string boot_id() override {
    static const std::string id = read_boot_id();
    return id;
  }

 private:
  std::string read_boot_id() {
    const int handle = open(Path("/proc/sys/kernel/random/boot_id"), O_RDONLY, 0);
    if (handle < 0) return {};
    std::string id(36, '\0');
    const bool whole = read(handle, id, 0) == std::ssize(id);
    close(handle);
    return whole ? id : std::string();
  }
};

}  // namespace

Disk& system_disk() {
  static SystemDisk instance;
  return instance;
}

}  // namespace bark
