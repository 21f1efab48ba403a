#include "fs/folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/error.hpp"
#include "fs/file.hpp"
#include "fs/permissions.hpp"

namespace bark {
namespace {

// A copy or a restore as root leaves root's files in the owner's folders, and locks the owner out.
bool is_owned_by_root_in_users_folder(const Path& path) {
  FileStatus own;
  FileStatus above;
  return path.disk().status(path, own) == 0 && own.owner == 0 &&
         path.disk().status(path.parent(), above) == 0 && above.owner == geteuid();
}

// Returns false if the folder already existed.
bool create_folder(const Path& folder, unsigned mode) {
  const int result = folder.disk().make_folder(folder, mode);
  if (result < 0 && result != -EEXIST) fail_on_path(-result, "create", folder);
  return result == 0;
}

// `change` takes a handle and returns minus errno. A link that has replaced the folder is not
// followed.
template <class Change>
void change_new_folder(const Path& folder, Change change) {
  const int handle = folder.disk().open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW, 0);
  const int result = handle < 0 ? handle : change(handle);
  if (handle >= 0) folder.disk().close(handle);
  if (result < 0 && !is_refusal_of_permissions(result)) {
    fail_system(-result, "cannot set the permissions of {}", folder);
  }
}

template <class Make>
void make_each_durably(const Path& folder, Make make) {
  const Path above = folder.parent();
  if (above == folder) return;
  if (!exists(folder)) {
    make_each_durably(above, make);
    make(folder);
  }
  try {
    // Sync even if the folder existed: its creator may have died before this step.
    sync_folder(above);
  } catch (const Error& error) {
    if (error.system_code() != EACCES) throw;  // a folder that we may enter but not read
  }
}

}  // namespace

void fail_on_path(int code, std::string_view verb, const Path& path) {
  if (code == EACCES) {
    FileStatus status;
    const bool is_seen = path.disk().status(path, status) == 0;
    if (is_owned_by_root_in_users_folder(is_seen ? path : path.parent())) {
      throw Error(ErrorKind::failure,
                  format("cannot {} {}: Permission denied, as root made {}; chown -R gives it back",
                         verb, path, is_seen ? "it" : "its folder"),
                  code);
    }
  }
  fail_system(code, "cannot {} {}", verb, path);
}

std::optional<FileStatus> status_of(const Path& path) {
  FileStatus status;
  const int result = path.disk().status(path, status);
  if (result == -ENOENT) return std::nullopt;
  if (result < 0) fail_system(-result, "cannot examine {}", path);
  return status;
}

std::vector<std::string> list_folder(const Path& folder) {
  std::vector<std::string> names;
  const int result = folder.disk().list(folder, names);
  if (result < 0 && result != -ENOENT) fail_system(-result, "cannot list {}", folder);
  std::ranges::sort(names);
  return names;
}

std::optional<Path> link_target(const Path& path) {
  std::string text;
  const int result = path.disk().read_link(path, text);
  if (result == -EINVAL || result == -ENOENT) return std::nullopt;
  if (result < 0) fail_system(-result, "cannot examine {}", path);
  const Path target(path.context(), text);
  return target.is_absolute() ? target : path.parent() / text;
}

void make_folder(const Path& folder, const Path& model) {
  if (exists(folder)) return;
  const auto permissions = Permissions::for_new(folder, Permissions::Kind::folder, model);
  if (!create_folder(folder, permissions ? permissions->mode() : 0777) || !permissions) return;
  change_new_folder(folder,
                    [&](int handle) { return permissions->apply_to(folder.disk(), handle); });
}

void make_folders_durably(const Path& folder) {
  make_each_durably(folder, [](const Path& each) { make_folder(each); });
}

void make_folder_by_umask(const Path& folder) {
  if (!create_folder(folder, 0777) || geteuid() != 0) return;
  const std::optional<FileStatus> parent = status_of(folder.parent());
  if (!parent || (parent->mode & S_ISVTX) != 0 || parent->owner == 0) return;
  change_new_folder(folder, [&](int handle) {
    return folder.disk().set_owner(handle, parent->owner, parent->group);
  });
}

void make_own_folders_durably(const Path& folder, unsigned mode) {
  make_each_durably(folder, [&](const Path& each) { create_folder(each, mode); });
}

void sync_folder(const Path& folder) { File(folder, Access::read).sync(); }

void rename_path(const Path& from, const Path& to) {
  const int result = from.disk().rename(from, to);
  if (result < 0) fail_system(-result, "cannot rename {} to {}", from, to);
}

bool remove_path(const Path& path) {
  const int result = path.disk().remove(path);
  if (result < 0 && result != -ENOENT) fail_system(-result, "cannot remove {}", path);
  return result == 0;
}

void remove_tree(const Path& path) {
  if (path.disk().remove(path) == -ENOTEMPTY) {
    for (const std::string& name : list_folder(path)) remove_tree(path / name);
  }
  remove_path(path);
}

std::optional<std::string> read_file(const Path& path) {
  const std::optional<File> file = File::open_if_exists(path, Access::read);
  if (!file) return std::nullopt;
  return file->read_all();
}

void replace_file(const Path& target, std::string_view content) {
  const Path draft = target.with_suffix(".new");
  {
    // Do not truncate first: on a full disk, the write needs the preallocated blocks.
    File file = File::ensure_replacement(draft, target);
    file.write_at({}, content);
    file.truncate({std::ssize(content)});
    file.sync();
  }
  rename_path(draft, target);
  sync_folder(target.parent());
}

void reserve_replacement(const Path& path, std::size_t bytes) {
  try {
    File(path.with_suffix(".new"), Access::ensure, path).write_at({}, std::string(bytes, '\0'));
  } catch (const Error& error) {
    if (!error.is_disk_full()) throw;
  }
}

}  // namespace bark
