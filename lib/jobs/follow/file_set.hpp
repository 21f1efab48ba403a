#pragma once

#include <set>

#include "jobs/follow/file_patterns.hpp"
#include "jobs/follow/followed_file.hpp"
#include "journal/input_position.hpp"

namespace bark {

// The files that the patterns match, each locked against other followers of the same topic.
//
// A pattern has a position too, which holds the time of its first run. A file that appears later is
// read from its start, with all that it has become by rotation since that time.
class FileSet {
 public:
  using Files = std::map<std::string, FollowedFile>;  // by real path

  FileSet(FollowJob& job, Topic topic, std::vector<FilePattern> patterns, bool from_end);

  [[nodiscard]] Files& files() { return files_; }
  // Adds the files that have appeared, or that another follower has left. Returns true if any did.
  bool discover();
  // Whether discover() could find something even though no folder has changed.
  [[nodiscard]] bool is_standing_by() const { return !locked_out_.empty() || !in_doubt_.empty(); }
  // The folders of the patterns and of the files.
  [[nodiscard]] std::set<std::string> folders() const;
  // Unlocks a file. Its position must have been stored.
  void remove(const std::string& path);

 private:
  struct Match {
    std::string label;
    std::size_t pattern = 0;
    bool has_history = false;  // a pattern matches its rotated files as well
  };
  using Matches = std::map<std::string, Match>;  // by real path

  [[nodiscard]] Matches find_new_matches();
  void drop_rotated(Matches& matches);
  [[nodiscard]] bool may_be_rotated(const Path& file, const FileStatus& status, const Match& match);
  void add_compressed(std::size_t pattern, Matches& matches) const;
  void add_vanished(Matches& matches) const;
  [[nodiscard]] InputPosition position_of(const std::string& path) const;
  [[nodiscard]] InputPosition position_of(const FilePattern& pattern) const;
  void admit(Matches matches);
  void load_known(Matches& matches);
  void add_unknown(const Matches& matches);
  void add(const std::string& path, const Match& match);
  void end_first_run(Timestamp started);

  FollowJob& job_;
  Topic topic_;
  std::vector<FilePattern> patterns_;
  bool from_end_;
  File locks_;
  std::vector<std::optional<Timestamp>> first_runs_;  // by pattern
  Files files_;
  std::set<std::string> locked_out_;
  std::set<std::string> in_doubt_;
};

}  // namespace bark
