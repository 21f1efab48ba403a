#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.hpp"
#include "fs/path.hpp"

namespace bark {

// Identifies a file, whatever its name.
struct FileId {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  friend bool operator==(FileId, FileId) = default;
};

struct FileStatus {
  FileId id;
  std::int64_t size = 0;
  Timestamp modified;
  std::int64_t born = 0;  // the inode's birth time in nanoseconds; 0 if unknown
  unsigned mode = 0;      // the permission bits
  unsigned owner = 0;
  unsigned group = 0;
  bool is_folder = false;
  bool is_linked = true;  // false once an open file has been unlinked or replaced
};

// A file's own POSIX ACL, or the default ACL that a folder gives to what is made in it.
enum class AclKind { access, inherited };

// A filesystem that several mounts or machines may share.
struct SharedFilesystem {
  std::string name;
  bool is_refused = false;  // writing is refused; otherwise one mount may write
};

enum class LockAction {
  exclusive,
  shared,  // only for probing: holding a shared lock would starve exclusive ones
  release,
};

// The seam between Bark and its storage, where the fault tests put a simulated disk. Each call is
// about one system call, returns minus errno on failure, and never throws. Other code uses File and
// folder.hpp, unless it must not throw. Calls come from several threads.
class Disk {
 public:
  Disk() = default;
  Disk(const Disk&) = delete;
  Disk& operator=(const Disk&) = delete;
  virtual ~Disk() = default;

  // The flags are open(2)'s. Returns a handle, which children do not inherit.
  virtual int open(const Path& path, int flags, unsigned mode) = 0;
  virtual void close(int handle) = 0;
  virtual std::int64_t read(int handle, std::span<char> into, std::int64_t position) = 0;
  virtual std::int64_t write(int handle, std::string_view bytes, std::int64_t position) = 0;
  virtual int truncate(int handle, std::int64_t size) = 0;
  // Gives the file blocks for the range, and extends it if necessary.
  virtual int allocate(int handle, std::int64_t position, std::int64_t size) = 0;
  // Makes a file's bytes and size durable, or a folder's entries.
  virtual int sync(int handle) = 0;
  // Starts writing the range to the device, with no guarantee of durability.
  virtual void start_writeback(int handle, std::int64_t position, std::int64_t size) = 0;
  // Both kinds of status() bypass a mount's attribute cache, where a stale size would look like
  // damage. Later reads of the file go by the fresh size.
  virtual int status(int handle, FileStatus& status) = 0;
  virtual int set_owner(int handle, unsigned owner, unsigned group) = 0;
  // An ACL is in the kernel's binary form. An empty one is removed.
  virtual int set_acl(int handle, AclKind kind, std::string_view acl) = 0;
  virtual int set_mode(int handle, unsigned mode) = 0;
  virtual int set_modified(int handle, Timestamp time) = 0;

  // flock(2). Returns -EWOULDBLOCK if the lock is busy. With a nonzero `timeout` the call may block
  // until a signal arrives, and Context::wait_for_lock must arrange for one.
  virtual int lock(int handle, LockAction action, Duration timeout) = 0;
  // As lock(), for one byte of the file (F_OFD_SETLK). The two kinds of lock are independent.
  virtual int lock_byte(int handle, std::int64_t byte, LockAction action, Duration timeout) = 0;
  // Returns 1 if another handle has locked that byte, else 0. A read-only handle is enough.
  virtual int byte_is_locked(int handle, std::int64_t byte) = 0;

  virtual int status(const Path& path, FileStatus& status) = 0;
  // Leaves `acl` empty if there is none.
  virtual int read_acl(const Path& path, AclKind kind, std::string& acl) = 0;
  // Returns -EINVAL if `path` is not a symbolic link.
  virtual int read_link(const Path& path, std::string& target) = 0;
  virtual int rename(const Path& from, const Path& to) = 0;
  // Removes a file or an empty folder.
  virtual int remove(const Path& path) = 0;
  virtual int make_folder(const Path& path, unsigned mode) = 0;
  virtual int list(const Path& folder, std::vector<std::string>& names) = 0;

  // Returns nullopt for a local filesystem.
  virtual std::optional<SharedFilesystem> shared_filesystem(const Path& path) = 0;
  // The boot id changes whenever unsynced writes may have been lost. It is empty if unknown.
  virtual std::string boot_id() = 0;
};

// The real disk, by way of system calls. It has no state.
[[nodiscard]] Disk& system_disk();

}  // namespace bark
