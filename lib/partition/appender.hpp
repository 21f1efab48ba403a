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

// Appends to one partition, concurrently with other processes. An append runs under append.lock. A
// sync runs without the lock, so that writers share disk flushes, and then retakes it to advance
// the synced mark. Between calls it holds no lock and at most one descriptor. Not thread-safe.
class Appender {
 public:
  explicit Appender(PartitionPaths paths, AppendOptions options = {})
      : paths_(std::move(paths)), options_(options) {}

  void set_options(AppendOptions options) { options_ = options; }

  // Assigns the batch's base offset and writes it, if `condition` accepts that offset. Readers see
  // the batch at once, and it is durable after sync(). After a throw, it is not in the log. The
  // condition runs under the lock and must be quick. It may read the partition.
  [[nodiscard]] bool append_if(Batch& batch, const std::function<bool(Offset)>& condition);
  // Appends the marker if its producer has a transaction open, and returns whether it has.
  bool end_transaction(Batch& marker);

  // Makes this object's appends durable. A failure throws ErrorCode::outcome_unknown, and so does
  // every later call.
  void sync();
  // Syncs, and closes the descriptor until the next append. The next call throws any failure.
  void close();
  [[nodiscard]] bool is_open() const { return segment_.has_value(); }
  // Returns whether sync() has work to do or a failure to report.
  [[nodiscard]] bool needs_sync() const { return dirty_ || failure_; }

  // Recovers the partition, and syncs every writer's appends and the checkpoint, which it returns.
  // Segments before checkpoint.segment are then permanently closed, as maintenance requires.
  EndCheckpoint recover_and_sync();
  // Like recover_and_sync(), but closes the active segment if it has data and `due` returns true.
  EndCheckpoint roll_if(const std::function<bool(const EndCheckpoint&)>& due);

  // Returns how many segments this object has closed.
  [[nodiscard]] std::int64_t rolls() const { return rolls_; }

 private:
  // The appends that are not yet synced.
  struct Dirty {
    FailedSync start;  // the synced mark at the first of them
    SegmentProgress end;
    std::int64_t truncation_epoch = 0;
    Offset first_open;  // the checkpoint's, at `end`
  };

  [[nodiscard]] bool append(Batch& batch,
                            const std::function<bool(const EndCheckpoint&)>& condition);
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

// If a sync of the partition failed, rewrites the affected records so that readers get them. An
// Appender does this itself; this function is for a writer that may not append to the partition.
void recover_failed_sync(const PartitionPaths& paths, std::optional<Duration> lock_timeout = {});

}  // namespace bark
