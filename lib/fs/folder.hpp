#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fs/context.hpp"

// Operations on paths. Every failure throws an Error that names the path. A change is durable only
// after sync_folder(), unless the function says that it syncs.
namespace bark {

// As fail_system(), for "cannot VERB PATH".
[[noreturn]] void fail_on_path(int code, std::string_view verb, const Path& path);

// Returns nullopt if the file is missing. Any other failure throws, and is never taken for absence.
[[nodiscard]] std::optional<FileStatus> status_of(const Path& path);
[[nodiscard]] inline bool exists(const Path& path) { return status_of(path).has_value(); }

// Returns the names sorted, and none for a missing folder.
[[nodiscard]] std::vector<std::string> list_folder(const Path& folder);

// The target of a symbolic link, or nullopt if `path` is missing or is no link.
[[nodiscard]] std::optional<Path> link_target(const Path& path);

// Creates the folder unless it exists. It gets the owner, group, mode and ACL of the folder
// `model`, or else of its parent.
void make_folder(const Path& folder, const Path& model = {});
// As make_folder(), also for missing ancestors, and syncs each parent.
void make_folders_durably(const Path& folder);
// Creates a folder that has no model, such as a new topic's: its mode follows the umask. If root
// creates it, it gets the owner and group of its parent.
void make_folder_by_umask(const Path& folder);
// As `mkdir -p`, with syncs. Each new folder belongs to this user, and has `mode` less the umask.
void make_own_folders_durably(const Path& folder, unsigned mode);
void sync_folder(const Path& folder);

void rename_path(const Path& from, const Path& to);
// Removes a file or an empty folder. Returns false if it was missing.
bool remove_path(const Path& path);
// Removes a folder recursively. A link is removed, never followed.
void remove_tree(const Path& path);

[[nodiscard]] std::optional<std::string> read_file(const Path& path);

// Replaces the file's content atomically and durably, keeping its owner, group, mode and ACL. It
// writes TARGET.new first, so the caller must hold a lock that excludes other writers of it.
void replace_file(const Path& target, std::string_view content);
// Preallocates PATH.new if there is room, so that the next replace_file() of up to `bytes` works on
// a full disk.
void reserve_replacement(const Path& path, std::size_t bytes);

}  // namespace bark
