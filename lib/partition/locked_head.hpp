#pragma once

#include "base/reporter.hpp"
#include "fs/file_lock.hpp"
#include "partition/log_end.hpp"

namespace bark {

// One of the partition's lock files, taken as FileLock::acquire does. If it is gone, the error
// says whether the topic was deleted.
[[nodiscard]] FileLock lock_partition(const PartitionPaths& place, const Path& lock_file,
                                      Duration timeout);

// Holds append.lock, and with it the right to change the end of the log. `place` and `reporter`
// must outlive it.
class LockedHead {
 public:
  // Brings the partition into a state to append to: it finishes a roll, sets an unfinished append
  // aside, rewrites what a failed sync left in doubt, and rebuilds an unreadable head. It throws,
  // and cuts nothing, if the end is in doubt.
  LockedHead(const PartitionPaths& place, FileLock lock, Reporter& reporter);

  [[nodiscard]] const EndCheckpoint& head() const { return head_; }
  [[nodiscard]] Offset end() const { return head_.written.end.offset; }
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
  void recover(const LogEnd& tail);
  void set_loose_bytes_aside(const LogEnd& tail);
  void rewrite_after_failed_sync(FailedSync failure);
  void drop_rows_from(std::int64_t index);
  void add_rows(std::span<const SummaryRow> rows);
  void sync_or_flag(const File& segment);

  const PartitionPaths& place_;
  FileLock lock_;
  Reporter& reporter_;
  File file_;
  EndCheckpoint head_;
  FileId segment_id_;
};

// Records in the head that a sync failed, as far as that can be done. The caller holds append.lock.
void flag_failed_sync(const PartitionPaths& place, FailedSync failure);

// The error that ends a process whose sync failed.
[[nodiscard]] Error outcome_unknown(const PartitionPaths& place, const Error& cause);

}  // namespace bark
