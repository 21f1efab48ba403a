#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "fs/file_lock.hpp"
#include "maintain/segment_draft.hpp"
#include "partition/end_checkpoint.hpp"
#include "partition/stored_log.hpp"

namespace bark {

// Holds a partition's maintain.lock, and with it the right to change its state and its closed
// segments. Every job starts by making one. After a throw it is fit only to be destroyed: the next
// one finishes or undoes what was cut short. `reporter` must outlive it.
class Maintenance {
 public:
  using StateEdit = std::function<void(PartitionState&)>;

  using PendingProducers = std::function<std::set<std::int64_t>()>;
  // Whether to look for what an interrupted job has left, which lists the partition's folders.
  enum class Leftovers { remove, ignore };

  // Waits for the lock.
  [[nodiscard]] static Maintenance begin(const PartitionPaths& paths);
  static Maintenance begin(const PartitionPaths& p, Duration, Reporter&) {
    return begin(p);
  }                                                      // OLD
  EndCheckpoint settle() { return recover_and_sync(); }  // OLD
  // Nothing if another job is at work.
  [[nodiscard]] static std::optional<Maintenance> try_begin(
      const PartitionPaths& paths, Leftovers leftovers = Leftovers::remove);
  // `lock` is maintain.lock. Makes durable what an earlier job left unsynced, loads the state, and
  // removes leftovers and temporary files. It neither takes append.lock nor looks into the archive.
  Maintenance(PartitionPaths paths, FileLock lock, Leftovers leftovers = Leftovers::remove);

  [[nodiscard]] const PartitionPaths& paths() const { return paths_; }
  [[nodiscard]] const PartitionState& state() const { return state_; }
  [[nodiscard]] Reporter& reporter() const { return paths_.reporter(); }

  // As an Appender's: they recover the partition, sync all of it, and throw if its end is in doubt.
  EndCheckpoint recover_and_sync();
  EndCheckpoint roll_if(const std::function<bool(const EndCheckpoint&)>& due);
  EndCheckpoint roll();
  // Settles, and opens the log for reading.
  [[nodiscard]] StoredLog open_synced_log();
  // A closed segment that must be there.
  [[nodiscard]] Segment open_segment(const SegmentName& name) const;
  // Segments below this are closed for good. It needs neither append.lock nor room on the disk.
  [[nodiscard]] Offset closed_end() const;

  // Saves the edited state durably, with all sequences noted so far.
  void change_state(const StateEdit& edit);
  // If the disk has no room for all of the sequences, change_state() asks `find` which producers
  // have a chunk pending, and saves only theirs.
  void on_full_disk_keep(PendingProducers find) { pending_producers_ = std::move(find); }

  // Every batch that a job drops, rewrites or merges is noted here first, so that a pipe which
  // looks for its batches after a crash does not write them again.
  void record_sequence(BatchView batch);

  // Makes `start` the log's first offset, durably, after noting the sequences of the batches below
  // it. `segments` are those that hold them. It removes no file.
  void save_log_start(Offset start, std::span<const SegmentName> segments);

  // Puts the draft in place of the closed segments whose offsets it covers, or into a hole. It must
  // end where a segment starts; in the archive it may replace only one. `edit` is saved before
  // readers can see the draft. The file's time becomes `modified`.
  void replace(SegmentDraft& draft, Timestamp modified, const StateEdit& edit = {});

  // Removes the local segments that lie wholly below the saved log start or local start. One that
  // the head still names, because a roll was cut short, goes at the next settle() or roll.
  void remove_passed_segments();
  [[nodiscard]] bool awaits_roll() const { return awaits_roll_; }

 private:
  void record_sequences(const Segment& segment, OffsetRange range);
  [[nodiscard]] std::vector<Offset> later_members(OffsetRange range);
  void finish_merge();
  void remove_temporary_files() const;

  PartitionPaths paths_;
  FileLock lock_;
  PartitionState state_;
  PendingProducers pending_producers_;
  bool awaits_roll_ = false;
  // One listing serves all of a job's rewrites. It is complete below `listed_end_`.
  std::set<Offset> listed_;
  Offset listed_end_;
};

// Removes a segment's file and its summary. Not durably.
void remove_segment(const SegmentName& name);

}  // namespace bark
