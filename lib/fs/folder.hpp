#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fs/context.hpp"

// Operations on names. Every failure throws an Error that names the path. Unless it says so, no
// function here makes its change durable: that takes sync_folder().
namespace bark {

// As fail_system(), for "cannot VERB PATH".
[[noreturn]] void fail_on_path(int code, std::string_view verb, const Path& path);

// Nothing if there is no such file. Any other failure throws, and is never taken for absence.
[[nodiscard]] std::optional<FileStatus> status_of(const Path& path);
[[nodiscard]] inline bool exists(const Path& path) { return status_of(path).has_value(); }

// Sorted. A missing folder has no names.
[[nodiscard]] std::vector<std::string> list_folder(const Path& folder);

// What a symbolic link points to. Nothing if `path` is missing, or is not one.
[[nodiscard]] std::optional<Path> link_target(const Path& path);

// Nothing is wrong if it is there already. A new one gets the owner, group, mode and ACL of the
// folder `model`, or with none, of its parent.
void make_folder(const Path& folder, const Path& model = {});
// Makes the folder and any that are missing above it in that way, durably.
void make_folders_durably(const Path& folder);
// For a folder that continues nothing, such as a new topic's: its mode follows the umask. If root
// makes it, it goes to the owner and group of its parent.
void make_folder_by_umask(const Path& folder);
// As `mkdir -p`, durably. Each new folder has `mode` less the umask, and is ours.
void make_own_folders_durably(const Path& folder, unsigned mode);
void sync_folder(const Path& folder);

void rename_path(const Path& from, const Path& to);
// A file or an empty folder. False if it was not there.
bool remove_path(const Path& path);
// A folder and all that it holds. A link is removed, never followed.
void remove_tree(const Path& path);

[[nodiscard]] std::optional<std::string> read_file(const Path& path);

// Replaces the file's content durably, and so that a crash leaves either the old or the new. It
// goes by way of PATH.new, so the caller must hold a lock that keeps other writers of `path` out.
// The file keeps its owner, group, mode and ACL.
void replace_file(const Path& path, std::string_view content);
// Fills PATH.new, if there is room, so that the next replace_file() of up to `bytes` needs none.
void reserve_replacement(const Path& path, std::size_t bytes);

}  // namespace bark
