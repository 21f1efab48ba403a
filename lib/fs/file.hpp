#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "fs/context.hpp"

namespace bark {

enum class Access {
  read,
  update,     // read and write a file that exists
  ensure,     // as update, but create the file if it is missing
  create,     // as update, but the file must be new
  overwrite,  // as ensure, and truncate the file
};

// Owns an open file. Every failure throws an Error that names the path.
class File {
 public:
  // A new file gets the owner, group, mode and ACL of `model`, the file that it replaces or
  // continues. If there is no such file, it gets those of its folder.
  File(Path path, Access access, const Path& model = {});
  // Returns nullopt if the file, or a folder above it, is missing.
  [[nodiscard]] static std::optional<File> open_if_exists(Path path, Access access);
  // Opens an optional file for reading. Returns nullopt if it is missing or access is denied.
  [[nodiscard]] static std::optional<File> open_if_readable(Path path);
  // Creates a lock file if it is missing. Any user who can read a lock file can hold it, so only
  // users who may write in its folder get access.
  [[nodiscard]] static File ensure_lock_file(Path path);
  // Takes access to an existing lock file away from users who may not write to it.
  static void restrict_lock_file(const Path& path);
  // As Access::ensure, for a file that is about to be renamed to `target`. It gets the target's
  // permissions even if it exists.
  [[nodiscard]] static File ensure_replacement(Path path, const Path& target);

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  [[nodiscard]] const Path& path() const { return path_; }
  // The Disk's handle, which on the system's disk is a descriptor.
  [[nodiscard]] int handle() const { return handle_; }
  [[nodiscard]] FileStatus status() const;
  [[nodiscard]] FilePosition end() const { return {status().size}; }

  // Fills `into`, or stops at the end of the file. Returns the number of bytes read.
  [[nodiscard]] std::size_t read_at(FilePosition position, std::span<char> into) const;
  [[nodiscard]] std::string read_at(FilePosition position, std::size_t most) const;
  [[nodiscard]] std::string read_all() const;

  // Writes all the bytes. After a failure, some may have been written.
  void write_at(FilePosition position, std::string_view bytes);
  void truncate(FilePosition end);
  // Reserves disk space for the range, which must not be empty, and extends the file over it.
  void allocate(Range<FilePosition> range);
  // sync() also works on a file that is open only for reading.
  void sync() const;
  // Starts writeback of the range's whole pages, and returns where they end. It is not a sync.
  [[nodiscard]] FilePosition start_writeback(Range<FilePosition> range) const;
  void set_modified(Timestamp time);

  // The lock functions return false if the lock is busy. Closing the file releases its locks.
  [[nodiscard]] bool lock(LockAction action, Duration timeout = {}) const;
  [[nodiscard]] bool lock_byte(std::int64_t byte, LockAction action, Duration timeout = {}) const;
  [[nodiscard]] bool byte_is_locked(std::int64_t byte) const;

 private:
  File(Path path, int handle);
  [[nodiscard]] std::int64_t checked(std::int64_t result, std::string_view verb) const;
  [[nodiscard]] bool wait_for_lock(Duration timeout, const LockAttempt& attempt) const;
  void check(std::int64_t result, std::string_view verb) const;

  Path path_;
  int handle_;
};

// Copies `range` of one file to `position` in another, or in itself.
void copy_bytes(const File& from, Range<FilePosition> range, File& to, FilePosition position);

}  // namespace bark
