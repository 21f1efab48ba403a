#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/filesystem/directory.hpp>
#include <cerrno>
#include <climits>
#include <cstdio>

#include "fs/disk.hpp"

namespace bark {
namespace {

template <class Call>
auto retrying(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result < 0 ? -errno : result;
}

int lock_result(int result) {
  if (result == 0) return 0;
  return errno == EINTR || errno == EACCES ? -EWOULDBLOCK : -errno;
}

int fresh_status(int at, const char* path, int flags, FileStatus& status) {
  struct statx raw {};
  if (::statx(at, path, flags | AT_STATX_FORCE_SYNC, STATX_BASIC_STATS | STATX_BTIME, &raw) != 0) {
    return -errno;
  }
  // Unsigned, since a birth time is only compared and a filesystem may give any number.
  const std::uint64_t born =
      static_cast<std::uint64_t>(raw.stx_btime.tv_sec) * 1'000'000'000 + raw.stx_btime.tv_nsec;
  status = {.id = {makedev(raw.stx_dev_major, raw.stx_dev_minor), raw.stx_ino},
            .size = static_cast<std::int64_t>(raw.stx_size),
            .modified = {raw.stx_mtime.tv_sec * 1000 + raw.stx_mtime.tv_nsec / 1'000'000},
            .born = (raw.stx_mask & STATX_BTIME) != 0 ? static_cast<std::int64_t>(born) : 0,
            .mode = raw.stx_mode & 07777U,
            .owner = raw.stx_uid,
            .group = raw.stx_gid,
            .is_folder = S_ISDIR(raw.stx_mode),
            .is_linked = raw.stx_nlink > 0};
  return 0;
}

const char* acl_attribute(AclKind kind) {
  return kind == AclKind::access ? "system.posix_acl_access" : "system.posix_acl_default";
}

int unless_acl_is_absent(int error) { return error == ENODATA || error == ENOTSUP ? 0 : -error; }

struct FilesystemType {
  std::uint32_t magic;  // f_type of statfs(2)
  std::string_view name;
  bool is_refused = false;
};

constexpr auto shared_filesystem_types = std::to_array<FilesystemType>({
    {0x6969, "NFS", true},
    {0x517b, "SMB", true},
    {0xfe534d42, "SMB", true},
    {0xff534d42, "SMB", true},
    {0x01021997, "9p", true},
    {0x65735546, "FUSE"},  // also virtiofs
    {0x00c36400, "Ceph"},
    {0x5346414f, "AFS"},
    {0x6b414653, "AFS"},
    {0x73757245, "Coda"},
    {0x0bd00bd0, "Lustre"},
    {0x47504653, "GPFS"},
    {0x19830326, "BeeGFS"},
    {0x20030528, "OrangeFS"},
    {0x01161970, "GFS2"},
    {0x7461636f, "OCFS2"},
    {0x786f4256, "vboxsf"},
});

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
  int allocate(int handle, std::int64_t position, std::int64_t size) override {
    int code = EINTR;
    while (code == EINTR) code = ::posix_fallocate(handle, position, size);
    return -code;
  }
  int sync(int handle) override {
    return retrying([&] { return ::fdatasync(handle); });
  }
  void start_writeback(int handle, std::int64_t position, std::int64_t size) override {
    // With no waiting flag, this leaves any write error for the next sync to find.
    ::sync_file_range(handle, position, size, SYNC_FILE_RANGE_WRITE);
  }
  int status(int handle, FileStatus& status) override {
    return fresh_status(handle, "", AT_EMPTY_PATH, status);
  }
  int set_owner(int handle, unsigned owner, unsigned group) override {
    return retrying([&] { return ::fchown(handle, owner, group); });
  }
  int set_acl(int handle, AclKind kind, std::string_view acl) override {
    const char* name = acl_attribute(kind);
    if (acl.empty()) return ::fremovexattr(handle, name) == 0 ? 0 : unless_acl_is_absent(errno);
    return retrying([&] { return ::fsetxattr(handle, name, acl.data(), acl.size(), 0); });
  }
  int set_mode(int handle, unsigned mode) override {
    return retrying([&] { return ::fchmod(handle, mode); });
  }
  int set_modified(int handle, Timestamp time) override {
    const std::array<timespec, 2> times{
        {{0, UTIME_OMIT}, {time.value / 1000, time.value % 1000 * 1'000'000}}};
    return retrying([&] { return ::futimens(handle, times.data()); });
  }

  int lock(int handle, LockAction action, Duration timeout) override {
    constexpr std::array<int, 3> operations{LOCK_EX, LOCK_SH, LOCK_UN};
    const int operation = operations.at(static_cast<std::size_t>(action));
    return lock_result(::flock(handle, operation | (timeout > Duration() ? 0 : LOCK_NB)));
  }
  int lock_byte(int handle, std::int64_t byte, LockAction action, Duration timeout) override {
    const struct flock range = byte_range(byte, action);
    return lock_result(::fcntl(handle, timeout > Duration() ? F_OFD_SETLKW : F_OFD_SETLK, &range));
  }
  int byte_is_locked(int handle, std::int64_t byte) override {
    struct flock range = byte_range(byte, LockAction::exclusive);
    if (::fcntl(handle, F_OFD_GETLK, &range) != 0) return -errno;
    return range.l_type == F_UNLCK ? 0 : 1;
  }

  int status(const Path& path, FileStatus& status) override {
    return fresh_status(AT_FDCWD, path.c_str(), 0, status);
  }
  int read_acl(const Path& path, AclKind kind, std::string& acl) override {
    ssize_t size = ::getxattr(path.c_str(), acl_attribute(kind), nullptr, 0);
    if (size > 0) {
      acl.resize(size);
      size = ::getxattr(path.c_str(), acl_attribute(kind), acl.data(), acl.size());
    }
    const int result = size < 0 ? unless_acl_is_absent(errno) : 0;
    acl.resize(std::max<ssize_t>(size, 0));
    return result;
  }
  int read_link(const Path& path, std::string& target) override {
    target.resize(PATH_MAX);
    const ssize_t size = ::readlink(path.c_str(), target.data(), target.size());
    if (size < 0) return -errno;
    target.resize(size);
    return 0;
  }
  int rename(const Path& from, const Path& to) override {
    return retrying([&] { return std::rename(from.c_str(), to.c_str()); });
  }
  int remove(const Path& path) override {
    return retrying([&] { return std::remove(path.c_str()); });
  }
  int make_folder(const Path& path, unsigned mode) override {
    return retrying([&] { return ::mkdir(path.c_str(), mode); });
  }
  int list(const Path& folder, std::vector<std::string>& names) override {
    boost::system::error_code error;
    for (boost::filesystem::directory_iterator entry(folder.native(), error), end;
         !error && entry != end; entry.increment(error)) {
      names.push_back(entry->path().filename().native());
    }
    return -error.value();
  }

  std::optional<SharedFilesystem> shared_filesystem(const Path& path) override {
    struct statfs raw {};
    if (::statfs(path.c_str(), &raw) != 0) return std::nullopt;
    const auto* type = std::ranges::find(
        shared_filesystem_types, static_cast<std::uint32_t>(raw.f_type), &FilesystemType::magic);
    if (type == shared_filesystem_types.end()) return std::nullopt;
    return SharedFilesystem{std::string(type->name), type->is_refused};
  }
  std::string boot_id() override {
    static const std::string id = read_boot_id();
    return id;
  }

 private:
  std::string read_boot_id() {
    const int handle = ::open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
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
