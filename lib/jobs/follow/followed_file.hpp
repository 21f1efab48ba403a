#pragma once

#include "jobs/follow/file_reader.hpp"

namespace bark {

// One live log file, followed through its rotations.
class FollowedFile {
 public:
  struct Visit {
    bool has_read = false;  // something new
    bool has_more = false;  // visit it again at once
    // Set if work waits for a file to have been quiet for long enough.
    std::optional<Clock::time_point> due;
  };

  // `name` is that of its InputPosition.
  FollowedFile(FollowJob& job, std::string name, FollowState state);

  [[nodiscard]] const FollowState& state() const { return state_; }
  // These start a file that has no position yet.
  void skip_rotated_files();
  void skip_to_end();
  // Hands the state to the tracker, for the sink's next flush.
  void save() { job_.tracker.set(name_, state_.encode()); }

  // Costs one stat(2) in the usual case. `has_folder_changed` may be true without cause.
  [[nodiscard]] bool needs_visit(bool has_folder_changed);
  // Stores what is new. Throws ErrorKind::not_found if lines are out of reach.
  [[nodiscard]] Visit visit();
  // A visit leaves the file open, so that it can be read to its end even if it is removed.
  void close() { held_.reset(); }

 private:
  [[nodiscard]] FileFinder finder() const;
  [[nodiscard]] std::optional<FileCursor> find_cursor(Visit& visit);
  void handle_lost_file(bool has_live);
  [[nodiscard]] std::optional<FileCursor> read_file(FileCursor& cursor, CarriedLines& carried,
                                                    Visit& visit);
  [[nodiscard]] std::optional<FileCursor> read_to_next(FileReader& reader, FileCursor& cursor,
                                                       CarriedLines& carried, Visit& visit);
  [[nodiscard]] std::optional<Clock::time_point> quiet_at(const FileStatus& status);
  void warn_of_unread_lines(const FileReader& reader, const FileCursor& cursor);
  void report_gap(const std::string& cause);
  void restart_after(Timestamp history_end, bool is_gone);

  FollowJob& job_;
  std::string name_;
  FollowState state_;
  Path path_;
  std::shared_ptr<const File> held_;
  std::optional<Path> rotated_path_;  // if the last visit ended in a rotated file
  // As they were before the last visit.
  std::optional<FileStatus> seen_live_;
  std::optional<FileStatus> seen_rotated_;
  Clock::time_point changed_at_ = Clock::now();
  bool is_due_ = true;
  bool has_warned_of_doubt_ = false;
  bool has_warned_of_unread_ = false;
};

}  // namespace bark
