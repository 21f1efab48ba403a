#include "partition/appender.hpp"

#include "base/time.hpp"
#include "fs/folder.hpp"

namespace bark {
namespace {

constexpr std::int64_t writeback_bytes = 4 * mib;
// The mark may lag, so it is not worth a long wait.
constexpr Duration mark_patience{1000};

}  // namespace

Appender::Appender(PartitionPaths place, AppendOptions options, Reporter& reporter)
    : place_(std::move(place)), options_(options), reporter_(reporter) {}

bool Appender::append_if(Batch& batch, const std::function<bool(Offset)>& condition) {
  FilePosition end;
  {
    LockedHead locked = lock();
    const EndCheckpoint& head = locked.head();
    if (dirty_) check_not_set_back(head, *dirty_);
    if (!condition(locked.end())) return false;
    batch.set_base_offset(locked.end());
    if (batch.view().producer().id >= 0) mark_as_stamped();
    const bool rolling = must_roll(head, batch.view());
    if (segment_ && (rolling || segment_id_ != locked.segment_id())) {
      // Only the descriptor that we wrote to is sure to hear of a failed write-back.
      sync_segment([&](FailedSync failure) { flag_failed_sync(place_, failure); });
      segment_.reset();
    }
    if (rolling) {
      locked.roll();
      ++rolls_;
    }
    if (!segment_) {
      segment_.emplace(log_path(place_.folder, head.segment), Access::update);
      segment_id_ = locked.segment_id();
      written_back_ = head.written.end.position;
    }
    locked.append(*segment_, batch.view(), batch.tally);
    if (!dirty_) dirty_ = {{head.segment, head.synced.end.position}, {}, head.setbacks};
    dirty_->end = head.written;
    end = head.written.end.position;
  }
  if (end - written_back_ >= writeback_bytes) {
    written_back_ = segment_->start_writeback({written_back_, end});
  }
  return true;
}

void Appender::sync() {
  if (failure_) throw Error(*failure_);
  if (!dirty_) return;
  const Dirty synced = *dirty_;
  sync_segment([&](FailedSync failure) {
    const FileLock held = lock_partition(place_, place_.append_lock(), options_.lock_timeout);
    flag_failed_sync(place_, failure);
  });
  move_synced_mark(synced);
}

void Appender::close() {
  try {
    sync();
  } catch (const Error& error) {
    failure_ = error;
  }
  segment_.reset();
}

EndCheckpoint Appender::settle() {
  return roll_if([](const EndCheckpoint&) { return false; });
}

EndCheckpoint Appender::roll_if(const std::function<bool(const EndCheckpoint&)>& due) {
  sync();
  LockedHead locked = lock();
  if (locked.end() > locked.head().segment && due(locked.head())) {
    locked.roll();
    ++rolls_;
  } else {
    locked.sync();
  }
  return locked.head();
}

LockedHead Appender::lock() {
  if (failure_) throw Error(*failure_);
  return {place_, lock_partition(place_, place_.append_lock(), options_.lock_timeout), reporter_};
}

// Without the marker, retention need not read what it drops in search of producers' sequences.
void Appender::mark_as_stamped() {
  if (marked_as_stamped_) return;
  if (!exists(place_.stamped_marker())) File(place_.stamped_marker(), Access::ensure).sync();
  sync_folder(metadata_folder(place_.folder));
  marked_as_stamped_ = true;
}

bool Appender::must_roll(const EndCheckpoint& head, BatchView batch) const {
  const std::int64_t size = head.written.end.position.value;
  const bool too_far = batch.end_offset() - head.segment > max_offset_span;
  return size > 0 && (size + std::ssize(batch.bytes()) > options_.segment_bytes || too_far ||
                      wall_time() - head.segment_started >= options_.segment_age.count());
}

void Appender::sync_segment(const std::function<void(FailedSync)>& flag) {
  if (!dirty_ || !segment_) return;
  try {
    segment_->sync();
  } catch (const Error& cause) {
    try {
      flag(dirty_->start);
    } catch (const Error& error) {
      reporter_.warn("the failed sync could not be recorded: " + error.message());
    }
    give_up(cause);
  }
  dirty_.reset();
}

void Appender::move_synced_mark(const Dirty& synced) {
  std::optional<EndCheckpoint> head;
  try {
    const Duration patience = std::min(options_.lock_timeout, mark_patience);
    LockedHead locked(place_, lock_partition(place_, place_.append_lock(), patience), reporter_);
    head = locked.head();
    if (head->segment == synced.start.segment && head->setbacks == synced.setbacks) {
      locked.mark_synced(synced.end);
    }
  } catch (const Error& error) {
    // The records are durable whether or not the mark moves, unless the head says otherwise.
    if (error.kind() == ErrorKind::not_found) failure_ = error;
    if (failure_) throw;
    try {
      head = load_head(place_);
    } catch (const Error&) {
      return;
    }
  }
  if (!head) return;
  if (head->deleted || head->topic_id != place_.topic_id) throw place_.deleted();
  check_not_set_back(*head, synced);
}

// If bytes before ours never reached the disk, recovery takes ours away with them.
void Appender::check_not_set_back(const EndCheckpoint& head, const Dirty& ours) {
  if (!head.failed_sync && head.setbacks == ours.setbacks) return;
  give_up(
      {ErrorKind::failure,
       format("another process found that {} may have lost its newest records", place_.folder)});
}

void Appender::give_up(const Error& cause) {
  failure_ = outcome_unknown(place_, cause);
  throw Error(*failure_);
}

void recover_failed_sync(const PartitionPaths& place, Duration lock_timeout, Reporter& reporter) {
  if (has_failed_sync(place)) Appender(place, {.lock_timeout = lock_timeout}, reporter).settle();
}

}  // namespace bark
