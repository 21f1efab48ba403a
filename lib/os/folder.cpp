#include "os/folder.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/error.hpp"
#include "os/file.hpp"

namespace bark {
namespace {

// One run as root, such as a cleanup from cron, leaves such files, which lock the log's owner out.
bool is_roots_in_our_folder(const Path& path) {
  FileStatus own;
  FileStatus above;
  return disk().status(path, own) == 0 && own.owner == 0 &&
         disk().status(path.parent(), above) == 0 && above.owner == geteuid();
}

}  // namespace

void fail_on_path(int code, std::string_view verb, const Path& path) {
  if (code == EACCES) {
    FileStatus status;
    const bool is_seen = disk().status(path, status) == 0;
    if (is_roots_in_our_folder(is_seen ? path : path.parent())) {
      throw Error(Fault::failure,
                  format("cannot {} {}: Permission denied, as root made {}; chown -R gives it back",
                         verb, path, is_seen ? "it" : "its folder"),
                  code);
    }
  }
  fail_system(code, "cannot {} {}", verb, path);
}

std::optional<FileStatus> status_of(const Path& path) {
  FileStatus status;
  const int result = disk().status(path, status);
  if (result == -ENOENT) return std::nullopt;
  if (result < 0) fail_system(-result, "cannot examine {}", path);
  return status;
}

std::vector<std::string> list_folder(const Path& folder) {
  std::vector<std::string> names;
  const int result = disk().list(folder, names);
  if (result < 0 && result != -ENOENT) fail_system(-result, "cannot list {}", folder);
  std::ranges::sort(names);
  return names;
}

void make_folder(const Path& folder) {
  const int result = disk().make_folder(folder);
  if (result < 0 && result != -EEXIST) fail_on_path(-result, "create", folder);
}

void make_folders_durably(const Path& folder) {
  const Path above = folder.parent();
  if (above == folder) return;
  const bool is_new = !exists(folder);
  if (is_new) {
    make_folders_durably(above);
    make_folder(folder);
  }
  try {
    // Also for a folder that was there: its maker may have died before this step.
    sync_folder(above);
  } catch (const Error& error) {
    if (error.system_code() != EACCES) throw;  // a folder that we may enter but not read
  }
}

void sync_folder(const Path& folder) { File(folder, Access::read).sync(); }

void rename_path(const Path& from, const Path& to) {
  const int result = disk().rename(from, to);
  if (result < 0) fail_system(-result, "cannot rename {} to {}", from, to);
}

bool remove_path(const Path& path) {
  const int result = disk().remove(path);
  if (result < 0 && result != -ENOENT) fail_system(-result, "cannot remove {}", path);
  return result == 0;
}

void remove_tree(const Path& path) {
  if (disk().remove(path) == -ENOTEMPTY) {
    for (const std::string& name : list_folder(path)) remove_tree(path / name);
  }
  remove_path(path);
}

std::optional<std::string> read_file(const Path& path) {
  const std::optional<File> file = File::open_if_exists(path, Access::read);
  if (!file) return std::nullopt;
  return file->read_all();
}

void replace_file(const Path& path, std::string_view content) {
  const Path aside = path.with_suffix(".new");
  {
    // Not emptied first: blocks that it already has are of use on a full disk.
    File file(aside, Access::ensure);
    file.write_at({}, content);
    file.truncate({std::ssize(content)});
    file.sync();
  }
  rename_path(aside, path);
  sync_folder(path.parent());
}

}  // namespace bark
