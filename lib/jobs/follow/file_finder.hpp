#pragma once

#include "jobs/follow/checkpoint.hpp"
#include "jobs/follow/log_file.hpp"
#include "jobs/follow/rotated_files.hpp"

namespace bark {

// An open log file, and the place at which to go on reading it.
struct FileCursor {
  LogFile file;
  Path path;
  Checkpoint at;
  std::string head;  // up to head_bytes from `at.start`, as they were when the file was chosen
  std::string tail;  // the bytes before `at.offset`
  bool is_live = false;
  bool is_exhausted = false;    // a copy that ends before `at.offset`
  bool may_follow_gap = false;  // the file before it is gone, and so may others be
};

// Chooses among a live log file and its rotated files. Make a new finder for each choice. A
// rotation may be in progress, so a choice holds only if is_stable() is true afterwards.
class FileFinder {
 public:
  // `state` must outlive the finder. `skips_nuls` is false if a file may really start with NULs.
  FileFinder(Path live, const FollowState& state, FolderListings& listings, bool skips_nuls);

  [[nodiscard]] bool has_live() const { return live_.has_value(); }
  // Finds the file of the state's checkpoint. `held` is that file if it is still open, or null.
  // Returns nullopt if it is out of reach or, for a checkpoint at the start, if there is no file.
  [[nodiscard]] std::optional<FileCursor> find(const std::shared_ptr<const File>& held);
  // Finds the start of the file that follows `current`. Returns nullopt if there is none yet.
  [[nodiscard]] std::optional<FileCursor> find_next(const FileCursor& current);
  [[nodiscard]] bool is_stable();

  // The name in the folder that the checkpoint's file has, if that is no known rotated name.
  [[nodiscard]] std::optional<std::string> find_unknown_name();
  // For a checkpoint at the start: whether a file with unread lines may have come and gone.
  [[nodiscard]] bool may_have_missed_file();

 private:
  const std::vector<RotatedFile>& rotated();
  [[nodiscard]] std::optional<FileCursor> resume_in(const std::shared_ptr<const File>& file) const;
  [[nodiscard]] std::optional<FileCursor> resume_in(const RotatedFile& file);
  [[nodiscard]] std::optional<FileCursor> find_by_content();
  [[nodiscard]] std::optional<FileCursor> find_start(const std::shared_ptr<const File>& held);
  [[nodiscard]] FileCursor start_of(LogFile file, const Checkpoint& before) const;
  [[nodiscard]] std::optional<FileCursor> first_from(std::size_t index, const Checkpoint& before);
  [[nodiscard]] bool has_live_inode() const;
  [[nodiscard]] bool has_rotated_inode();

  Path path_;
  const FollowState& state_;
  FolderListings& listings_;
  bool skips_nuls_;
  std::optional<LogFile> live_;
  std::optional<std::vector<RotatedFile>> rotated_;
  bool has_vanished_ = false;  // a listed file
};

}  // namespace bark
