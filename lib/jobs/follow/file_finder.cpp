// Content identifies a file, since copytruncate and compression give it a new inode, and since a
// new file may get the inode of a removed one. The inode only decides among files of the same
// content. A checkpoint at the start of a file has no content, and goes by `history_end`.
#include "jobs/follow/file_finder.hpp"

#include <algorithm>

#include "fs/folder.hpp"
#include "jobs/follow/rotated_names.hpp"

namespace bark {
namespace {

// Returns nullopt if `head` is too short to tell.
std::optional<bool> head_matches(std::string_view head, std::size_t size, std::string_view digest) {
  if (head.size() < size) return std::nullopt;
  return checkpoint_digest(head.substr(0, size)) == digest;
}

bool is_whole(const std::optional<FileCursor>& cursor) { return cursor && !cursor->is_exhausted; }

}  // namespace

FileFinder::FileFinder(Path live, const FollowState& state, FolderListings& listings,
                       bool skips_nuls)
    : path_(std::move(live)),
      state_(state),
      listings_(listings),
      skips_nuls_(skips_nuls),
      live_(LogFile::open(path_)) {}

const std::vector<RotatedFile>& FileFinder::rotated() {
  if (!rotated_) rotated_ = list_rotated(path_, state_.rotated_shape, listings_);
  return *rotated_;
}

bool FileFinder::has_live_inode() const {
  return live_ && state_.checkpoint.has_inode_of(live_->status());
}

bool FileFinder::is_stable() {
  if (!rotated_) return true;
  if (has_vanished_ || *rotated_ != list_rotated(path_, state_.rotated_shape, listings_)) {
    return false;
  }
  const std::optional<FileStatus> now = status_of(path_);
  return now ? live_ && now->id == live_->status().id : !live_;
}

// The cursor is exhausted if the file agrees with the checkpoint as far as it goes.
std::optional<FileCursor> FileFinder::resume_in(const std::shared_ptr<const File>& file) const {
  FileCursor cursor{LogFile(file), file->path(), state_.checkpoint};
  Checkpoint& at = cursor.at;
  const auto stored = static_cast<std::size_t>(at.offset - at.start);
  cursor.head = cursor.file.read_at(at.start, head_bytes);
  const std::optional<bool> starts_alike =
      head_matches(cursor.head, std::min(stored, short_head_bytes), at.short_head);
  if (!starts_alike.value_or(cursor.file.status().modified <= at.modified) ||
      head_matches(cursor.head, std::min(stored, head_bytes), at.head) == false) {
    return std::nullopt;
  }
  const std::size_t size = std::min(stored, tail_bytes);
  cursor.tail = cursor.file.read_at(at.offset - static_cast<std::int64_t>(size), size);
  cursor.is_exhausted = cursor.tail.size() < size;
  if (!cursor.is_exhausted && checkpoint_digest(cursor.tail) != at.tail) return std::nullopt;
  cursor.is_live = live_ && cursor.file.status().id == live_->status().id;
  at.is_copy = !cursor.is_live && (at.is_copy || has_live_inode());
  return cursor;
}

std::optional<FileCursor> FileFinder::resume_in(const RotatedFile& file) {
  const std::optional<LogFile> opened = LogFile::open(file.path);
  has_vanished_ = has_vanished_ || !opened;
  return opened ? resume_in(opened->file()) : std::nullopt;
}

// A copy can be shorter than what was stored: copytruncate drops the lines that are written between
// its copying and its truncation, and those may have been read.
std::optional<FileCursor> FileFinder::find_by_content() {
  const auto is_new = [&](const RotatedFile& file) {
    return file.status.modified > state_.checkpoint.history_end;
  };
  std::optional<FileCursor> last_short;
  for (const RotatedFile& file : rotated()) {
    if (!is_new(file)) continue;
    std::optional<FileCursor> cursor = resume_in(file);
    if (is_whole(cursor)) return cursor;
    if (cursor && has_live_inode()) last_short = std::move(cursor);
  }
  for (std::size_t left = rotated().size(); left > 0; --left) {
    const RotatedFile& file = rotated()[left - 1];
    if (is_new(file)) continue;
    if (std::optional<FileCursor> cursor = resume_in(file); is_whole(cursor)) return cursor;
  }
  return last_short;
}

std::optional<FileCursor> FileFinder::find(const std::shared_ptr<const File>& held) {
  if (state_.checkpoint.is_at_start()) return find_start(held);
  std::optional<FileCursor> in_live = live_ ? resume_in(live_->file()) : std::nullopt;
  if (is_whole(in_live) && has_live_inode()) return in_live;
  for (const RotatedFile& file : rotated()) {
    if (!state_.checkpoint.has_inode_of(file.status)) continue;
    if (std::optional<FileCursor> cursor = resume_in(file); is_whole(cursor)) return cursor;
  }
  std::optional<FileCursor> in_copy = find_by_content();
  std::optional<FileCursor> in_held = held ? resume_in(held) : std::nullopt;
  // rsync and editors replace a file with a longer copy.
  const bool was_moved = is_whole(in_held) && in_held->file.status().is_linked;
  if (is_whole(in_live) && !in_copy && !was_moved) return in_live;
  return is_whole(in_held) ? std::move(in_held) : std::move(in_copy);
}

std::optional<FileCursor> FileFinder::find_start(const std::shared_ptr<const File>& held) {
  Checkpoint before = state_.checkpoint;
  before.is_copy = has_live_inode();
  const auto first = std::ranges::find_if(rotated(), [&](const RotatedFile& file) {
    return before.has_inode_of(file.status) || file.status.modified > before.history_end;
  });
  if (first == rotated().end() && held && !has_live_inode() &&
      before.has_inode_of(held->status())) {
    return start_of(LogFile(held), before);
  }
  return first_from(first - rotated().begin(), before);
}

FileCursor FileFinder::start_of(LogFile file, const Checkpoint& before) const {
  const std::int64_t start = skips_nuls_ ? file.count_leading_nuls() : 0;
  const Checkpoint at{.start = start,
                      .offset = start,
                      .history_end = before.history_end,
                      .is_copy = before.is_copy,
                      .last_time = before.last_time};
  std::string head = file.read_at(start, head_bytes);
  Path path = file.file()->path();
  return {std::move(file), std::move(path), at, std::move(head)};
}

// Passes over a copy that the live file still holds, because it has not been truncated yet.
std::optional<FileCursor> FileFinder::first_from(std::size_t index, const Checkpoint& before) {
  std::optional<FileCursor> live;
  if (live_) {
    live = start_of(LogFile(live_->file()), before);
    live->is_live = true;
    live->at.is_copy = false;
  }
  for (; index < rotated().size(); ++index) {
    std::optional<LogFile> file = LogFile::open(rotated()[index].path);
    has_vanished_ = has_vanished_ || !file;
    if (!file) break;
    FileCursor cursor = start_of(std::move(*file), before);
    const FileStatus& status = cursor.file.status();
    const bool is_in_live = live && !cursor.file.is_compressed() && !before.has_inode_of(status) &&
                            status.born >= live->file.status().born &&
                            status.size <= live->file.status().size &&
                            live->head.starts_with(cursor.head);
    if (!is_in_live) return cursor;
  }
  return live;
}

std::optional<FileCursor> FileFinder::find_next(const FileCursor& current) {
  const FileStatus& status = current.file.status();
  const std::vector<RotatedFile>& files = rotated();
  auto found = std::ranges::find(files, status.id, [](const auto& file) { return file.status.id; });
  if (found == files.end()) {
    // The file may have been compressed while it was open.
    found = std::ranges::find_if(files, [&](const RotatedFile& file) {
      if (current.head.empty() || file.status.modified < current.at.history_end) return false;
      std::optional<LogFile> copy = LogFile::open(file.path);
      has_vanished_ = has_vanished_ || !copy;
      const std::string head = copy ? copy->read_at(current.at.start, head_bytes) : "";
      return !head.empty() && current.head.starts_with(head);
    });
  }
  Checkpoint before = current.at;
  before.history_end = std::max(before.history_end, status.modified);
  if (found != files.end()) {
    before.history_end = std::max(before.history_end, found->status.modified);
    return first_from(found + 1 - files.begin(), before);
  }
  const auto is_newer = [&](const auto& file) { return file.status.modified > before.history_end; };
  const auto newer = std::ranges::find_if(files, is_newer);
  std::optional<FileCursor> next = first_from(newer - files.begin(), before);
  if (next) next->may_follow_gap = !next->is_live && newer == files.begin();
  return next;
}

std::optional<std::string> FileFinder::find_unknown_name() {
  const Checkpoint& at = state_.checkpoint;
  if (at.inode == 0 || has_rotated_inode()) return std::nullopt;
  const Path folder = path_.parent();
  for (const std::string& name : listings_.names(folder)) {
    const std::optional<FileStatus> status = status_of(folder / name);
    if (!status || name == path_.name() || link_target(folder / name)) continue;
    const bool may_be_copy =
        has_live_inode() && !at.is_at_start() && !status->is_folder &&
        std::ranges::count(live_names_of(name, SmallNumbers::rotated), path_.name()) > 0;
    if (!at.has_inode_of(*status) && !may_be_copy) continue;
    // Without a birth time, the inode may be a new file's.
    if (at.is_at_start() ? at.born != 0 : is_whole(resume_in({folder / name, *status})))
      return name;
  }
  return std::nullopt;
}

bool FileFinder::has_rotated_inode() {
  return std::ranges::any_of(rotated(), [&](const RotatedFile& file) {
    return state_.checkpoint.has_inode_of(file.status);
  });
}

bool FileFinder::may_have_missed_file() {
  const Checkpoint& at = state_.checkpoint;
  if (at.inode == 0 || has_rotated_inode()) return false;
  const auto newer = std::ranges::count_if(
      rotated(), [&](const RotatedFile& file) { return file.status.modified > at.history_end; });
  return newer == 0 ? !has_live_inode()
                    : at.history_end.value > 0 && newer == std::ssize(rotated());
}

}  // namespace bark
