#include "os/file.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "os/folder.hpp"

namespace bark {
namespace {

int open_handle(const Path& path, Access access, unsigned mode = 0666) {
  constexpr std::array<int, 5> flags{O_RDONLY, O_RDWR, O_RDWR | O_CREAT, O_RDWR | O_CREAT | O_EXCL,
                                     O_RDWR | O_CREAT | O_TRUNC};
  return disk().open(path, flags.at(static_cast<std::size_t>(access)), mode);
}

}  // namespace

File::File(Path path, int handle) : path_(std::move(path)), handle_(handle) {
  check(handle_, "open");
}

File::File(Path path, Access access) : path_(std::move(path)), handle_(open_handle(path_, access)) {
  check(handle_, access == Access::read || access == Access::update ? "open" : "create");
}

std::optional<File> File::open_if_exists(Path path, Access access) {
  const int handle = open_handle(path, access);
  if (handle == -ENOENT) return std::nullopt;
  return File(std::move(path), handle);
}

std::optional<File> File::open_if_readable(Path path) {
  const int handle = open_handle(path, Access::read);
  if (handle == -ENOENT || handle == -EACCES) return std::nullopt;
  return File(std::move(path), handle);
}

File File::ensure_lock_file(Path path) {
  int handle = open_handle(path, Access::create, 0622);
  const bool is_new = handle != -EEXIST;
  if (!is_new) handle = disk().open(path, O_WRONLY, 0);
  File file(std::move(path), handle);
  if (is_new) {
    const unsigned writers = file.status().mode & 0222U;
    file.check(disk().set_mode(handle, writers | writers << 1U), "set the mode of");
  }
  return file;
}

File::File(File&& other) noexcept
    : path_(std::move(other.path_)), handle_(std::exchange(other.handle_, -1)) {}

File& File::operator=(File&& other) noexcept {
  if (this == &other) return *this;
  if (handle_ >= 0) disk().close(handle_);
  path_ = std::move(other.path_);
  handle_ = std::exchange(other.handle_, -1);
  return *this;
}

File::~File() {
  if (handle_ >= 0) disk().close(handle_);
}

void File::check(std::int64_t result, std::string_view verb) const {
  if (result < 0) fail_on_path(static_cast<int>(-result), verb, path_);
}

std::int64_t File::checked(std::int64_t result, std::string_view verb) const {
  check(result, verb);
  return result;
}

FileStatus File::status() const {
  FileStatus status;
  check(disk().status(handle_, status), "examine");
  return status;
}

std::size_t File::read_at(FilePosition position, std::span<char> into) const {
  std::int64_t done = 0;
  while (done < std::ssize(into)) {
    const std::int64_t got =
        checked(disk().read(handle_, into.subspan(done), position.value + done), "read");
    if (got == 0) break;
    done += got;
  }
  return done;
}

std::string File::read_at(FilePosition position, std::size_t most) const {
  std::string bytes(most, '\0');
  bytes.resize(read_at(position, bytes));
  return bytes;
}

std::string File::read_all() const { return read_at({}, status().size); }

void File::write_at(FilePosition position, std::string_view bytes) {
  while (!bytes.empty()) {
    const std::int64_t done = checked(disk().write(handle_, bytes, position.value), "write");
    bytes.remove_prefix(done);
    position = position + done;
  }
}

void File::truncate(FilePosition end) { check(disk().truncate(handle_, end.value), "truncate"); }

void File::sync() const { check(disk().sync(handle_), "sync"); }

FilePosition File::start_writeback(Range<FilePosition> range) const {
  // Whole pages only: the next append would have to wait for one that is being written.
  const FilePosition end = range.end - range.end.value % (64 * kib);
  disk().start_writeback(handle_, range.begin.value, end - range.begin);
  return end;
}

void File::set_modified(Timestamp time) {
  check(disk().set_modified(handle_, time), "set the time of");
}

bool File::lock(LockAction action, Duration patience) const {
  const int result = disk().lock(handle_, action, patience);
  return result != -EWOULDBLOCK && checked(result, "lock") == 0;
}

bool File::lock_byte(std::int64_t byte, LockAction action, Duration patience) const {
  const int result = disk().lock_byte(handle_, byte, action, patience);
  return result != -EWOULDBLOCK && checked(result, "lock") == 0;
}

bool File::byte_is_locked(std::int64_t byte) const {
  return checked(disk().byte_is_locked(handle_, byte), "test a lock of") != 0;
}

void copy_bytes(const File& from, Range<FilePosition> range, File& to, FilePosition position) {
  std::string piece;
  for (std::int64_t done = 0; range.begin + done < range.end; done += std::ssize(piece)) {
    piece.resize(std::min(range.end - range.begin - done, mib));
    if (from.read_at(range.begin + done, piece) != piece.size()) {
      fail(Fault::failure, "cannot copy {}: it ends before byte {}", from.path(), range.end);
    }
    to.write_at(position + done, piece);
  }
}

}  // namespace bark
