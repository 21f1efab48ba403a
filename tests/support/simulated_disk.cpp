#include "support/simulated_disk.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>

#include "base/time.hpp"
#include "support/scratch.hpp"

namespace bark {
namespace {

// Slightly in the past, so that no reader waits for an append that seems to be in progress.
std::int64_t file_time() { return wall_time().value - 50; }

}  // namespace

Context& simulated_context() {
  static Context context{
      .reporter = real_context().reporter,
      .cancellation = real_context().cancellation,
      .disk = nullptr,
      .wait_for_lock = [](Duration timeout,
                          const LockAttempt& attempt) { return attempt(timeout); },
      .lock_timeout = {}};
  return context;
}

int SimulatedDisk::open(const Path& path, int flags, unsigned mode) {
  Guard guard(mutex_);
  const bool may_create = (flags & O_CREAT) != 0;
  const Effect effect = (flags & (O_CREAT | O_TRUNC)) != 0 ? Effect::changes : Effect::looks;
  if (const int error = enter(guard, effect, "open", path)) return error;
  DiskImage::Entry entry = image_.find(path);
  if (entry.error != 0) return entry.error;
  if (entry.inode == DiskImage::none) {
    if (!may_create) return -ENOENT;
    if (is_full()) return -ENOSPC;
    entry.inode = image_.create(entry, {.mode = mode & ~022U, .modified = file_time()});
  } else if ((flags & O_EXCL) != 0) {
    return -EEXIST;
  }
  DiskImage::Node& node = image_[entry.inode];
  const bool is_writable = (flags & O_ACCMODE) != O_RDONLY;
  if (node.is_folder && is_writable) return -EISDIR;
  if ((flags & O_TRUNC) != 0) node.bytes.clear();
  handles_[next_handle_] = {entry.inode, path, is_writable, is_victim(), node.sync_failures};
  return next_handle_++;
}

void SimulatedDisk::close(int handle) {
  const Guard guard(mutex_);
  handles_.erase(handle);
  lock_freed_.notify_all();
}

std::int64_t SimulatedDisk::read(int handle, std::span<char> into, std::int64_t position) {
  Guard guard(mutex_);
  if (const int error = enter(guard, Effect::looks, "read", handle)) return error;
  const DiskImage::Node& node = image_[handles_.at(handle).inode];
  if (node.is_folder) return -EISDIR;
  if (position < 0) return -EINVAL;
  if (position >= std::ssize(node.bytes)) return 0;
  return static_cast<std::int64_t>(node.bytes.copy(into.data(), into.size(), position));
}

std::int64_t SimulatedDisk::write(int handle, std::string_view bytes, std::int64_t position) {
  Guard guard(mutex_);
  if (!handles_.contains(handle)) return -EIO;
  if (!handles_.at(handle).is_writable) return -EBADF;
  if (strikes(Effect::writes, "write", handles_.at(handle).path)) {
    return suffer_in_write(guard, handle, bytes, position);
  }
  if (lasting_error() != 0 || std::exchange(next_write_fails_, false)) return -EIO;
  return store(handle, bytes, position);
}

std::int64_t SimulatedDisk::store(int handle, std::string_view bytes, std::int64_t position) {
  if (!handles_.contains(handle)) return -EIO;
  const DiskImage::Inode inode = handles_.at(handle).inode;
  if (capacity_) {
    const std::int64_t free = std::max<std::int64_t>(*capacity_ - image_.used_bytes(), 0);
    const std::int64_t room = std::ssize(image_[inode].bytes) + free - position;
    if (room <= 0) return -ENOSPC;
    bytes = bytes.substr(0, room);
  }
  image_.write(inode, bytes, position);
  image_[inode].modified = file_time();
  return std::ssize(bytes);
}

int SimulatedDisk::truncate(int handle, std::int64_t size) {
  Guard guard(mutex_);
  if (const int error = enter(guard, Effect::changes, "truncate", handle)) return error;
  if (!handles_.at(handle).is_writable) return -EINVAL;
  DiskImage::Node& node = image_[handles_.at(handle).inode];
  node.bytes.resize(size);
  node.modified = file_time();
  return 0;
}

// Bark allocates only past a file's data, where that equals writing zeros.
int SimulatedDisk::allocate(int handle, std::int64_t position, std::int64_t size) {
  for (std::int64_t done = 0; done < size;) {
    const std::int64_t written = write(handle, std::string(size - done, '\0'), position + done);
    if (written < 0) return static_cast<int>(written);
    done += written;
  }
  return 0;
}

int SimulatedDisk::sync(int handle) {
  Guard guard(mutex_);
  const int error = enter(guard, Effect::changes, "sync", handle);
  if (dead_ || !handles_.contains(handle)) return -EIO;
  // Bark promises nothing on a disk that loses pages and reports no error.
  if (lasting_error() != 0) return -EIO;
  Handle& open = handles_.at(handle);
  if (error != 0) {
    image_.fail_sync(open.inode);
  } else {
    image_.sync(open.inode);
  }
  // Each handle that was open when a writeback failed gets the error once, as on Linux.
  const int failures = image_[open.inode].sync_failures;
  return std::exchange(open.sync_failures_seen, failures) == failures ? 0 : -EIO;
}

FileStatus SimulatedDisk::status_of_node(DiskImage::Inode inode) {
  const DiskImage::Node& node = image_[inode];
  return {.id = {0, static_cast<std::uint64_t>(inode) + 1},
          .size = std::ssize(node.bytes),
          .modified = {node.modified},
          .mode = node.mode,
          .is_folder = node.is_folder,
          .is_linked = node.is_linked};
}

int SimulatedDisk::status(int handle, FileStatus& status) {
  Guard guard(mutex_);
  if (const int error = enter(guard, Effect::looks, "examine", handle)) return error;
  status = status_of_node(handles_.at(handle).inode);
  return 0;
}

int SimulatedDisk::set_mode(int handle, unsigned mode) {
  Guard guard(mutex_);
  if (const int error = enter(guard, Effect::changes, "set the mode of", handle)) return error;
  image_[handles_.at(handle).inode].mode = mode;
  return 0;
}

int SimulatedDisk::set_modified(int handle, Timestamp time) {
  Guard guard(mutex_);
  if (const int error = enter(guard, Effect::changes, "set the time of", handle)) return error;
  image_[handles_.at(handle).inode].modified = time.value;
  return 0;
}

bool SimulatedDisk::conflicts(int handle, std::int64_t byte, LockAction action) const {
  const auto ours = handles_.find(handle);
  if (ours == handles_.end()) return false;
  return std::ranges::any_of(handles_, [&](const auto& other) {
    if (other.first == handle || other.second.inode != ours->second.inode) return false;
    const auto held = other.second.locks.find(byte);
    return held != other.second.locks.end() &&
           (action == LockAction::exclusive || held->second == LockAction::exclusive);
  });
}

int SimulatedDisk::lock(int handle, LockAction action, Duration timeout) {
  return lock_byte(handle, -1, action, timeout);
}

int SimulatedDisk::lock_byte(int handle, std::int64_t byte, LockAction action, Duration timeout) {
  Guard guard(mutex_);
  if (action == LockAction::release) {
    if (dead_ || !handles_.contains(handle)) return -EIO;
    handles_.at(handle).locks.erase(byte);
    lock_freed_.notify_all();
    return 0;
  }
  if (const int error = enter(guard, Effect::looks, "lock", handle)) return error;
  const auto is_free = [&] { return !conflicts(handle, byte, action); };
  if (!lock_freed_.wait_for(guard, timeout, is_free)) return -EWOULDBLOCK;
  if (!handles_.contains(handle)) return -EIO;
  handles_.at(handle).locks[byte] = action;
  return 0;
}

int SimulatedDisk::byte_is_locked(int handle, std::int64_t byte) {
  Guard guard(mutex_);
  if (const int error = enter(guard, Effect::looks, "test a lock of", handle)) return error;
  return conflicts(handle, byte, LockAction::exclusive) ? 1 : 0;
}

int SimulatedDisk::status(const Path& path, FileStatus& status) {
  Guard guard(mutex_);
  if (const int error = enter(guard, Effect::looks, "examine", path)) return error;
  const DiskImage::Entry entry = image_.find(path);
  if (entry.inode == DiskImage::none) return entry.error != 0 ? entry.error : -ENOENT;
  status = status_of_node(entry.inode);
  return 0;
}

int SimulatedDisk::rename(const Path& from, const Path& to) {
  Guard guard(mutex_);
  if (const int error = enter(guard, Effect::changes, "rename", from)) return error;
  const DiskImage::Entry source = image_.find(from);
  const DiskImage::Entry target = image_.find(to);
  if (target.error != 0) return target.error;
  if (source.inode == DiskImage::none) return -ENOENT;
  if (target.inode != DiskImage::none && !image_[target.inode].names.empty()) return -ENOTEMPTY;
  image_.rename(source, target);
  return 0;
}

int SimulatedDisk::remove(const Path& path) {
  Guard guard(mutex_);
  if (const int error = enter(guard, Effect::changes, "remove", path)) return error;
  const DiskImage::Entry entry = image_.find(path);
  if (entry.inode == DiskImage::none) return entry.error != 0 ? entry.error : -ENOENT;
  if (!image_[entry.inode].names.empty()) return -ENOTEMPTY;
  image_.unlink(entry);
  return 0;
}

int SimulatedDisk::make_folder(const Path& path, unsigned mode) {
  Guard guard(mutex_);
  if (const int error = enter(guard, Effect::changes, "create", path)) return error;
  const DiskImage::Entry entry = image_.find(path);
  if (entry.error != 0) return entry.error;
  if (entry.inode != DiskImage::none) return -EEXIST;
  if (is_full()) return -ENOSPC;
  image_.create(entry, {.is_folder = true, .mode = mode & ~022U, .modified = file_time()});
  return 0;
}

int SimulatedDisk::list(const Path& folder, std::vector<std::string>& names) {
  Guard guard(mutex_);
  if (const int error = enter(guard, Effect::looks, "list", folder)) return error;
  const DiskImage::Entry entry = image_.find(folder);
  if (entry.inode == DiskImage::none) return entry.error != 0 ? entry.error : -ENOENT;
  if (!image_[entry.inode].is_folder) return -ENOTDIR;
  for (const auto& [name, inode] : image_[entry.inode].names) names.push_back(name);
  return 0;
}

std::optional<SharedFilesystem> SimulatedDisk::shared_filesystem(const Path& /*path*/) {
  const Guard guard(mutex_);
  if (!network_) return std::nullopt;
  return SharedFilesystem{*network_, true};
}

std::string SimulatedDisk::boot_id() {
  const Guard guard(mutex_);
  return "boot-" + std::to_string(boots_);
}

}  // namespace bark
