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

// Which file it is, whatever its name.
struct FileId {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  friend bool operator==(FileId, FileId) = default;
};

struct FileStatus {
  FileId id;
  std::int64_t size = 0;
  Timestamp modified;
  std::int64_t born = 0;  // when the inode was made, in nanoseconds; 0 if that is not known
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
  bool is_refused = false;  // for writing; the others are safe while only one mount writes
};

enum class LockAction {
  exclusive,
  shared,  // only to probe: a shared lock that is held starves exclusive ones
  release,
};

// The one seam between Bark and its storage. Each call is about one system call, returns minus
// errno on failure, and never throws. The fault tests put a simulated disk here; other code goes
// through File and folder.hpp, unless it must not throw. Calls come from several threads.
class Disk {
 public:
  Disk() = default;
  Disk(const Disk&) = delete;
  Disk& operator=(const Disk&) = delete;
  virtual ~Disk() = default;

  // Flags as for open(2). Returns a handle, which children do not inherit.
  virtual int open(const Path& path, int flags, unsigned mode) = 0;
  virtual void close(int handle) = 0;
  virtual std::int64_t read(int handle, std::span<char> into, std::int64_t position) = 0;
  virtual std::int64_t write(int handle, std::string_view bytes, std::int64_t position) = 0;
  virtual int truncate(int handle, std::int64_t size) = 0;
  // For a file, its bytes and size; for a folder, its names.
  virtual int sync(int handle) = 0;
  // Begins to write the range out, and promises nothing.
  virtual void start_writeback(int handle, std::int64_t position, std::int64_t size) = 0;
  // Both kinds of status() bypass a mount's attribute cache, where a stale size would look like
  // damage. Later reads of the file go by the fresh size.
  virtual int status(int handle, FileStatus& status) = 0;
  virtual int set_owner(int handle, unsigned owner, unsigned group) = 0;
  // An ACL is in the kernel's binary form. An empty one is removed.
  virtual int set_acl(int handle, AclKind kind, std::string_view acl) = 0;
  virtual int set_mode(int handle, unsigned mode) = 0;
  virtual int set_modified(int handle, Timestamp time) = 0;

  // flock(2). Gives -EWOULDBLOCK if the lock is busy. With a nonzero `patience` it may block until
  // a signal comes, which Context::wait_for_lock must then arrange.
  virtual int lock(int handle, LockAction action, Duration patience) = 0;
  // The same for one byte of the file (F_OFD_SETLK), independently of lock().
  virtual int lock_byte(int handle, std::int64_t byte, LockAction action, Duration patience) = 0;
  // 1 if another handle holds that byte, else 0. Needs only a read-only handle.
  virtual int byte_is_locked(int handle, std::int64_t byte) = 0;

  virtual int status(const Path& path, FileStatus& status) = 0;
  // Leaves `acl` empty if there is none.
  virtual int read_acl(const Path& path, AclKind kind, std::string& acl) = 0;
  // -EINVAL if it is not a symbolic link.
  virtual int read_link(const Path& path, std::string& target) = 0;
  virtual int rename(const Path& from, const Path& to) = 0;
  // A file or an empty folder.
  virtual int remove(const Path& path) = 0;
  virtual int make_folder(const Path& path, unsigned mode) = 0;
  virtual int list(const Path& folder, std::vector<std::string>& names) = 0;

  // Nothing for a local filesystem.
  virtual std::optional<SharedFilesystem> shared_filesystem(const Path& path) = 0;
  // Changes whenever unsynced writes may have been lost. Empty if it is not known.
  virtual std::string boot_id() = 0;
};

// The kernel's. It has no state.
[[nodiscard]] Disk& system_disk();

}  // namespace bark
