#pragma once

#include <functional>
#include <optional>

#include "base/limits.hpp"
#include "partition/locked_log_end.hpp"
#include "record/batch_builder.hpp"

namespace bark {

struct AppendOptions {
  std::int64_t segment_bytes = gib;
  Duration segment_age = std::chrono::days(7);
  std::optional<Duration> lock_timeout;  // overrides the context's
};

// Appends to one partition, beside any other processes that do. Between calls it holds no lock and
// at most one descriptor. Use from one thread at a time.
class Appender {
 public:
  explicit Appender(PartitionPaths paths, AppendOptions options = {})
      : paths_(std::move(paths)), options_(options) {}
  Appender(PartitionPaths p, AppendOptions o, Reporter&) : Appender(std::move(p), o) {}  // OLD
  EndCheckpoint settle() { return recover_and_sync(); }                                  // OLD

  void set_options(AppendOptions options) { options_ = options; }

  // Gives the batch its base offset and writes it, if `condition` holds for that offset. Readers
  // see it at once; it is durable after sync(). After a throw, the batch is not in the log. The
  // condition is asked under the lock, so it must be quick. It may read the partition.
  [[nodiscard]] bool append_if(Batch& batch, const std::function<bool(Offset)>& condition);

  // Makes all that this object appended durable. A failure is "outcome unknown", and is final:
  // every later call throws it again.
  void sync();
  // Syncs, and gives up the descriptor until the next append. A failure is kept for the next call.
  void close();
  [[nodiscard]] bool is_open() const { return segment_.has_value(); }
  // Whether sync() has anything to do, or to report.
  [[nodiscard]] bool needs_sync() const { return dirty_ || failure_; }

  // Recovers the partition, makes all that anybody appended durable, and the head too. Returns the
  // head. Maintenance starts with this: segments before head.segment are then closed for good.
  EndCheckpoint recover_and_sync();
  // The same, but first closes the active segment if it is not empty and `due` says so.
  EndCheckpoint roll_if(const std::function<bool(const EndCheckpoint&)>& due);

  // How many segments this object has closed.
  [[nodiscard]] std::int64_t rolls() const { return rolls_; }

 private:
  // What was appended and is not yet synced.
  struct Dirty {
    FailedSync start;  // the synced mark when the first of it was written
    SegmentProgress end;
    std::int64_t truncation_epoch = 0;
  };

  [[nodiscard]] LockedLogEnd lock();
  void ensure_producer_id_marker();
  [[nodiscard]] bool must_roll(const EndCheckpoint& checkpoint, BatchView batch) const;
  void check_not_truncated(const EndCheckpoint& checkpoint, const Dirty& dirty);
  void sync_segment(const std::function<void(FailedSync)>& flag);
  void move_synced_mark(const Dirty& synced);
  [[noreturn]] void fail_permanently(const Error& cause);

  PartitionPaths paths_;
  AppendOptions options_;
  std::optional<File> segment_;
  FileId segment_id_;
  FilePosition written_back_;
  std::optional<Dirty> dirty_;
  std::optional<Error> failure_;
  std::int64_t rolls_ = 0;
  bool has_producer_id_marker_ = false;
};

// If a sync of the partition has failed, writes its records again, so that readers get them. An
// Appender does that by itself; this is for a writer that may have nothing to append there.
void recover_failed_sync(const PartitionPaths& paths, std::optional<Duration> lock_timeout = {});
inline void recover_failed_sync(const PartitionPaths& p, Duration t, Reporter&) {
  recover_failed_sync(p, t);
}  // OLD

}  // namespace bark
