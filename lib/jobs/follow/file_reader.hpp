#pragma once

#include "fs/context.hpp"
#include "jobs/follow/file_finder.hpp"
#include "jobs/follow/follow_tracker.hpp"
#include "jobs/follow/line_map.hpp"
#include "jobs/produce/input_router.hpp"

namespace bark {

// What the reading of all followed files shares.
struct FollowJob {
  const InputOptions& input;
  const Sink& sink;
  InputRouter& router;
  FollowTracker& tracker;
  InputWarnings& warnings;
  const Context& context;
  bool skip_missing = false;
  FolderListings listings;
};

// Whole lines from the end of one file, which lines of the next file may still join.
struct CarriedLines {
  std::string bytes;
  std::int64_t count = 0;
};

// Reads one file from a cursor into the router. It lives for one visit to the file: whatever is not
// yet a whole record is read again by the next one.
class FileReader {
 public:
  enum class Outcome {
    at_end,
    unfinished,  // the file has more, or has been truncated; find its cursor again
  };

  // `cursor` must outlive the reader. `label` is the value of the header bark.file.
  FileReader(FollowJob& job, FileCursor& cursor, const std::string& label, CarriedLines carried);

  [[nodiscard]] std::int64_t first_line() const { return cursor_.at.line - carried_.count; }
  [[nodiscard]] Outcome read();
  // Whether whole lines wait for the file to go quiet, and stores them.
  [[nodiscard]] bool awaits_pause() const { return parser_.awaits_pause(); }
  void pause();
  [[nodiscard]] bool awaits_first_time() const { return parser_.awaits_first_time(); }
  // Whether more than an unfinished line, or a CSV header alone, has been read and is not stored.
  [[nodiscard]] bool holds_back_lines() const;
  // Stores an unfinished last line. It returns an open multi-line record in place of storing it, if
  // the `next` file can continue it.
  [[nodiscard]] CarriedLines finish(const FileCursor* next);
  [[nodiscard]] bool is_finished() const { return is_finished_; }

  // Returns nullopt if the previous checkpoint is the one to keep.
  [[nodiscard]] std::optional<Checkpoint> checkpoint(const FollowTracker::Progress& progress);
  // Returns the checkpoint after the last whole line, and stores nothing.
  [[nodiscard]] Checkpoint skip_to_end();

 private:
  [[nodiscard]] bool follows_read_bytes(std::string_view chunk);
  void route();
  [[nodiscard]] Checkpoint checkpoint_here() const;

  FollowJob& job_;
  FileCursor& cursor_;
  CarriedLines carried_;
  std::string source_;  // for messages
  InputOptions options_;
  InputParser parser_;
  LineMap lines_;
  bool is_finished_ = false;
};

}  // namespace bark
