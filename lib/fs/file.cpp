#include "fs/file.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "fs/folder.hpp"
#include "fs/permissions.hpp"

namespace bark {
namespace {

int create_handle(const Path& path, Permissions::Kind kind, const Path& model) {
  const std::optional<Permissions> permissions = Permissions::for_new(path, kind, model);
  const unsigned by_umask = kind == Permissions::Kind::lock_file ? 0600 : 0666;
  const int handle = path.disk().open(path, O_RDWR | O_CREAT | O_EXCL,
                                      permissions ? permissions->mode() : by_umask);
  const int result = handle >= 0 && permissions ? permissions->apply_to(path.disk(), handle) : 0;
  if (result == 0) return handle;
  path.disk().close(handle);
  return result;
}

// Another user who is killed between creating a file and setting its owner leaves it empty.
bool remove_if_empty(const Path& path) {
  FileStatus status;
  return path.disk().status(path, status) == 0 && status.size == 0 && path.disk().remove(path) == 0;
}

// Only a newly created file gets an owner and mode, so a planted link cannot change another file's.
int open_or_create(const Path& path, int flags, Permissions::Kind kind, const Path& model) {
  int handle = path.disk().open(path, flags, 0);
  if (handle == -EACCES && kind == Permissions::Kind::file && remove_if_empty(path))
    handle = -ENOENT;
  if (handle == -ENOENT) handle = create_handle(path, kind, model);
  return handle == -EEXIST ? path.disk().open(path, flags, 0) : handle;
}

int open_handle(const Path& path, Access access, const Path& model = {}) {
  if (access == Access::read) return path.disk().open(path, O_RDONLY, 0);
  if (access == Access::update) return path.disk().open(path, O_RDWR, 0);
  if (access == Access::create) return create_handle(path, Permissions::Kind::file, model);
  const int flags = access == Access::overwrite ? O_RDWR | O_TRUNC : O_RDWR;
  return open_or_create(path, flags, Permissions::Kind::file, model);
}

}  // namespace

File::File(Path path, int handle) : path_(std::move(path)), handle_(handle) {
  check(handle_, "open");
}

File::File(Path path, Access access, const Path& model)
    : path_(std::move(path)), handle_(open_handle(path_, access, model)) {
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
  const int handle = open_or_create(path, O_WRONLY, Permissions::Kind::lock_file, {});
  return {std::move(path), handle};
}

void File::restrict_lock_file(const Path& path) {
  const int handle = path.disk().open(path, O_WRONLY | O_NOFOLLOW, 0);
  // The lock file is missing, or this user may not change it.
  if (handle == -ENOENT || handle == -ENOTDIR || handle == -ELOOP || handle == -EACCES) return;
  const File file(path, handle);
  const auto permissions = Permissions::for_new(path, Permissions::Kind::lock_file, path);
  if (permissions)
    file.check(permissions->apply_to(path.disk(), file.handle_), "set the permissions of");
}

File File::ensure_replacement(Path path, const Path& target) {
  const int handle = path.disk().open(path, O_RDWR | O_NOFOLLOW, 0);
  // The path is a link, or a file that another user left behind.
  if (handle == -EACCES || handle == -ELOOP) path.disk().remove(path);
  if (handle == -EACCES || handle == -ELOOP || handle == -ENOENT)
    return {std::move(path), Access::create, target};
  File file(std::move(path), handle);
  const auto permissions = Permissions::for_new(file.path(), Permissions::Kind::file, target);
  if (permissions)
    file.check(permissions->apply_to(target.disk(), handle), "set the permissions of");
  return file;
}

File::File(File&& other) noexcept
    : path_(std::move(other.path_)), handle_(std::exchange(other.handle_, -1)) {}

File& File::operator=(File&& other) noexcept {
  if (this == &other) return *this;
  if (handle_ >= 0) path_.disk().close(handle_);
  path_ = std::move(other.path_);
  handle_ = std::exchange(other.handle_, -1);
  return *this;
}

File::~File() {
  if (handle_ >= 0) path_.disk().close(handle_);
}

void File::check(std::int64_t result, std::string_view verb) const {
  if (result < 0) fail_on_path(static_cast<int>(-result), verb, path_);
}

std::int64_t File::checked(std::int64_t result, std::string_view verb) const {
  check(result, verb);
  return result;
}

void File::allocate(Range<FilePosition> range) {
  check(path_.disk().allocate(handle_, range.begin.value, range.end - range.begin),
        "reserve space in");
}

FileStatus File::status() const {
  FileStatus status;
  check(path_.disk().status(handle_, status), "examine");
  return status;
}

std::size_t File::read_at(FilePosition position, std::span<char> into) const {
  std::int64_t done = 0;
  while (done < std::ssize(into)) {
    const std::int64_t got =
        checked(path_.disk().read(handle_, into.subspan(done), position.value + done), "read");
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
    const std::int64_t done = checked(path_.disk().write(handle_, bytes, position.value), "write");
    bytes.remove_prefix(done);
    position = position + done;
  }
}

void File::truncate(FilePosition end) {
  check(path_.disk().truncate(handle_, end.value), "truncate");
}

void File::sync() const { check(path_.disk().sync(handle_), "sync"); }

FilePosition File::start_writeback(Range<FilePosition> range) const {
  // Write whole pages only: the next append would have to wait for a page under writeback.
  const FilePosition end = range.end - range.end.value % (64 * kib);
  path_.disk().start_writeback(handle_, range.begin.value, end - range.begin);
  return end;
}

void File::set_modified(Timestamp time) {
  check(path_.disk().set_modified(handle_, time), "set the time of");
}

bool File::wait_for_lock(Duration timeout, const LockAttempt& attempt) const {
  const int result =
      timeout > Duration() ? path_.context().wait_for_lock(timeout, attempt) : attempt({});
  return result != -EWOULDBLOCK && checked(result, "lock") == 0;
}

bool File::lock(LockAction action, Duration timeout) const {
  return wait_for_lock(timeout,
                       [&](Duration time) { return path_.disk().lock(handle_, action, time); });
}

bool File::lock_byte(std::int64_t byte, LockAction action, Duration timeout) const {
  return wait_for_lock(
      timeout, [&](Duration time) { return path_.disk().lock_byte(handle_, byte, action, time); });
}

bool File::byte_is_locked(std::int64_t byte) const {
  return checked(path_.disk().byte_is_locked(handle_, byte), "test a lock of") != 0;
}

void copy_bytes(const File& from, Range<FilePosition> range, File& to, FilePosition position) {
  std::string piece;
  for (std::int64_t done = 0; range.begin + done < range.end; done += std::ssize(piece)) {
    piece.resize(std::min(range.end - range.begin - done, mib));
    if (from.read_at(range.begin + done, piece) != piece.size()) {
      fail(ErrorKind::failure, "cannot copy {}: it ends before byte {}", from.path(), range.end);
    }
    to.write_at(position + done, piece);
  }
}

}  // namespace bark
