#pragma once

#include "fs/file_lock.hpp"
#include "partition/log_end.hpp"

namespace bark {

// Acquires one of the partition's locks; `timeout` overrides the context's. If the lock file is
// missing, the error says whether the topic was deleted.
[[nodiscard]] FileLock lock_partition(const PartitionPaths& paths, const Path& lock_file,
                                      std::optional<Duration> timeout = {});

// Holds append.lock, which allows changing the end of the log. `paths` must outlive it.
class LockedLogEnd {
 public:
  // Recovers the partition for appending: finishes an interrupted roll, quarantines an unfinished
  // append, rewrites the bytes of a failed sync, and rebuilds an unreadable checkpoint. If damage
  // hides the log's end, it throws and truncates nothing.
  LockedLogEnd(const PartitionPaths& paths, FileLock lock);

  [[nodiscard]] const EndCheckpoint& checkpoint() const { return checkpoint_; }
  [[nodiscard]] Offset end() const { return checkpoint_.written.end.offset; }
  [[nodiscard]] FileId segment_id() const { return segment_id_; }

  // Writes the batch at the end of the active `segment`. A throw leaves at most a partial batch.
  void append(File& segment, BatchView batch, const Tally& tally);
  // Closes the active segment, which must not be empty.
  void roll();
  // Syncs the active segment and the checkpoint.
  void sync();
  // Advances the synced mark to a point in the active segment that the caller has synced.
  void mark_synced(const SegmentProgress& target, Offset first_open_there);
  // Durably gives the partition format 2, which format 1 programs refuse. Appending a transactional
  // batch does this by itself.
  void enable_transactions();
  // Writes the file `aborted` again, from the log if it is unusable.
  void rebuild_aborted_index();

 private:
  [[nodiscard]] SegmentName active() const { return {paths_.folder, checkpoint_.segment}; }
  void recover(const LogEnd& log_end);
  void quarantine_unfinished_bytes(const LogEnd& log_end);
  void rewrite_after_failed_sync(FailedSync failure);
  void prepare_transactional(const File& segment, BatchView batch);
  void drop_rows_from(std::int64_t index);
  void add_rows(std::span<const SummaryRow> rows);
  void sync_or_flag(const File& segment);

  const PartitionPaths& paths_;
  FileLock lock_;
  File file_;
  EndCheckpoint checkpoint_;
  FileId segment_id_;
};

// Tries to record a failed sync in the checkpoint. The caller must hold append.lock.
void flag_failed_sync(const PartitionPaths& paths, FailedSync failure);

// Builds the error for a writer whose sync failed.
[[nodiscard]] Error outcome_unknown(const PartitionPaths& paths, const Error& cause);

}  // namespace bark
