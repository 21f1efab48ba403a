#pragma once

#include "fs/file_lock.hpp"
#include "partition/log_end.hpp"

namespace bark {

// One of the partition's lock files, taken as FileLock::acquire does. If it is gone, the error
// says whether the topic was deleted.
[[nodiscard]] FileLock lock_partition(const PartitionPaths& paths, const Path& lock_file,
                                      std::optional<Duration> timeout = {});

// Holds append.lock, and with it the right to change the end of the log. `place` and `reporter`
// must outlive it.
class LockedLogEnd {
 public:
  // Brings the partition into a state to append to: it finishes a roll, sets an unfinished append
  // aside, rewrites what a failed sync left in doubt, and rebuilds an unreadable head. It throws,
  // and cuts nothing, if the end is in doubt.
  LockedLogEnd(const PartitionPaths& paths, FileLock lock);

  [[nodiscard]] const EndCheckpoint& checkpoint() const { return checkpoint_; }
  [[nodiscard]] Offset end() const { return checkpoint_.written.end.offset; }
  [[nodiscard]] FileId segment_id() const { return segment_id_; }

  // Writes the batch at the end of `segment`, which is the active one. After a throw, no more than
  // an unfinished append is left of it.
  void append(File& segment, BatchView batch, const Tally& tally);
  // Closes the active segment, which must not be empty.
  void roll();
  // Syncs the active segment and the head.
  void sync();
  // Moves the synced mark up to a point of the active segment that the caller has synced.
  void mark_synced(const SegmentProgress& target);

 private:
  void recover(const LogEnd& log_end);
  void quarantine_unfinished_bytes(const LogEnd& log_end);
  void rewrite_after_failed_sync(FailedSync failure);
  void drop_rows_from(std::int64_t index);
  void add_rows(std::span<const SummaryRow> rows);
  void sync_or_flag(const File& segment);

  const PartitionPaths& paths_;
  FileLock lock_;
  File file_;
  EndCheckpoint checkpoint_;
  FileId segment_id_;
};

// Records in the head that a sync failed, as far as that can be done. The caller holds append.lock.
void flag_failed_sync(const PartitionPaths& paths, FailedSync failure);

// The error that ends a process whose sync failed.
[[nodiscard]] Error outcome_unknown(const PartitionPaths& paths, const Error& cause);

}  // namespace bark
