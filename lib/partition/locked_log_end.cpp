#include "partition/locked_log_end.hpp"

#include "base/units.hpp"
#include "fs/folder.hpp"
#include "partition/aborted_index.hpp"
#include "partition/quarantine.hpp"
#include "partition/state.hpp"
#include "segment/summary.hpp"

namespace bark {
namespace {

// Ignores a failure of a write that only saves work: the next process can scan instead.
template <class Action>
void best_effort(Action action) {
  try {
    action();
  } catch (const Error&) {
    return;
  }
}

// Makes a closed segment's summary complete and durable, since no writer will revisit it.
void finish_summary(const SegmentName& name) {
  if (!repair_closed_summary(name)) File(name.summary(), Access::read).sync();
}

// A writer that died during a roll may not have set the new, empty segment's permissions.
FileId remake_empty_segment(const Path& segment, const Path& previous) {
  const File fresh = File::ensure_replacement(segment.with_suffix(".new"), previous);
  rename_path(fresh.path(), segment);
  return fresh.status().id;
}

bool differs_in_permissions(const FileStatus& file, const Path& other) {
  const std::optional<FileStatus> model = status_of(other);
  return model &&
         (file.owner != model->owner || file.group != model->group || file.mode != model->mode);
}

File open_checkpoint_file(const PartitionPaths& paths) {
  if (std::optional<File> file = File::open_if_exists(paths.head(), Access::update)) {
    return std::move(*file);
  }
  static_cast<void>(load_state(paths));  // throws unless the folder is still this topic's
  return {paths.head(), Access::ensure, paths.state()};
}

}  // namespace

FileLock lock_partition(const PartitionPaths& paths, const Path& lock_file,
                        std::optional<Duration> timeout) {
  try {
    return FileLock::acquire(lock_file, timeout.value_or(paths.context().lock_timeout));
  } catch (const Error& error) {
    if (error.system_code() == ENOENT) throw missing_file_error(paths, lock_file);
    throw;
  }
}

LockedLogEnd::LockedLogEnd(const PartitionPaths& paths, FileLock lock)
    : paths_(paths), lock_(std::move(lock)), file_(open_checkpoint_file(paths)) {
  const LogEnd log_end = scan_log_end(paths, read_head(file_));
  if (log_end.damage) throw Error(*log_end.damage);
  checkpoint_ = log_end.head;
  segment_id_ = log_end.file.id;
  const bool as_stored = log_end.stored && log_end.stored->boot_id == checkpoint_.boot_id &&
                         log_end.stored->segment == checkpoint_.segment &&
                         log_end.stored->written.end == checkpoint_.written.end;
  if (!as_stored || log_end.has_unfinished_bytes() || checkpoint_.failed_sync) recover(log_end);
}

// Every step can be interrupted and repeated, because the checkpoint is written last.
void LockedLogEnd::recover(const LogEnd& log_end) {
  drop_rows_from(log_end.extent().trusted_rows);
  if (log_end.has_unfinished_bytes()) quarantine_unfinished_bytes(log_end);
  if (!log_end.new_rows.empty()) best_effort([&] { add_rows(log_end.new_rows); });
  if (log_end.stored && end() < log_end.stored->written.end.offset) ++checkpoint_.truncation_epoch;
  if (checkpoint_.failed_sync) rewrite_after_failed_sync(*checkpoint_.failed_sync);
  if (checkpoint_.transactions && !AbortedIndex::load(paths_, checkpoint_)) {
    best_effort([&] { rebuild_aborted_index(); });
  }
  if (log_end.stored && log_end.passed_segments.empty()) return write_head(file_, checkpoint_);

  for (const Offset base : log_end.passed_segments) {
    best_effort([&] { finish_summary({paths_.folder, base}); });
  }
  if (log_end.file.size == 0 && !log_end.passed_segments.empty()) {
    const Path previous = log_path(paths_.folder, log_end.passed_segments.back());
    if (differs_in_permissions(log_end.file, previous)) {
      segment_id_ = remake_empty_segment(active().log(), previous);
    }
  }
  sync_folder(paths_.folder);
  write_head_durably(file_, checkpoint_);
  if (log_end.stored) return;
  sync_folder(metadata_folder(paths_.folder));
  paths_.reporter().warn(format("{} was unreadable, and was rebuilt from the log", paths_.head()));
}

void LockedLogEnd::quarantine_unfinished_bytes(const LogEnd& log_end) {
  File segment(active().log(), Access::update);
  const Range<FilePosition> unfinished{checkpoint_.written.end.position, {log_end.file.size}};
  const Path copy = quarantine_bytes(paths_, segment, unfinished);
  segment.truncate(unfinished.begin);
  sync_or_flag(segment);
  paths_.reporter().warn(format("an unfinished append of {} at offset {} was moved from {} to {}",
                                format_count(unfinished.end - unfinished.begin, "byte"), end(),
                                segment.path(), copy));
}

// Linux marks pages clean when their write-back fails, so they reach disk only if written again.
void LockedLogEnd::rewrite_after_failed_sync(FailedSync failure) {
  for (const Offset base : list_segment_bases(paths_.folder)) {
    if (base < failure.segment) continue;
    std::optional<File> segment =
        File::open_if_exists(log_path(paths_.folder, base), Access::update);
    if (!segment) continue;
    const FilePosition from = base == failure.segment ? failure.position : FilePosition{};
    copy_bytes(*segment, {from, segment->end()}, *segment, from);
    sync_or_flag(*segment);
  }
  if (checkpoint_.synced.end.offset < end()) {
    paths_.reporter().warn(format(
        "stored {} of partition {} of {}, which a failed sync had held back; do not send "
        "those records again",
        format_offsets({checkpoint_.synced.end.offset, end()}), paths_.id, quote(paths_.topic)));
  }
  checkpoint_.failed_sync.reset();
  checkpoint_.set_synced(checkpoint_.written, checkpoint_.first_open());
}

// Rows past the trusted mark may describe lost batches, and must go before new ones are written.
void LockedLogEnd::drop_rows_from(std::int64_t index) {
  const Path path = active().summary();
  if (!exists(path)) return;
  File summary(path, Access::ensure, active().log());
  // A power cut may have torn earlier ones too.
  const FilePosition kept{std::ssize(read_rows(summary, checkpoint_.segment, index)) *
                          summary_row_bytes};
  if (summary.end() > kept) summary.truncate(kept);
  summary.sync();  // even if not truncated: an earlier recovery may have died here
}

// `rows` are the last rows that the written mark counts.
void LockedLogEnd::add_rows(std::span<const SummaryRow> rows) {
  const std::int64_t first = checkpoint_.written.rows - std::ssize(rows);
  File summary(active().summary(), Access::ensure, active().log());
  if (summary.end().value < first * summary_row_bytes) rebuild_active_summary(active());
  write_rows(summary, checkpoint_.segment, first, rows);
}

void LockedLogEnd::enable_transactions() {
  if (checkpoint_.transactions) return;
  AbortedIndex().save(paths_);
  checkpoint_.transactions.emplace();
  write_head_durably(file_, checkpoint_);
}

void LockedLogEnd::rebuild_aborted_index() {
  if (!checkpoint_.transactions) return;
  AbortedIndex::load_or_rebuild(paths_, checkpoint_).save(paths_);
}

void LockedLogEnd::prepare_transactional(const File& segment, BatchView batch) {
  enable_transactions();
  const TransactionStarts& open = checkpoint_.transactions->open;
  const auto found = open.find(batch.producer().id);
  if (found == open.end()) {
    if (batch.is_control() || open.size() < max_open_transactions) return;
    fail(ErrorKind::busy, "cannot begin a transaction in {}: it has {} open, which is the limit",
         paths_.folder, open.size());
  }
  if (marker_outcome(batch) != Outcome::abort) return;
  // The aborted offsets must be durable first, or a power cut could give them to other records.
  sync_or_flag(segment);
  AbortedIndex index = AbortedIndex::load_or_rebuild(paths_, checkpoint_);
  index.forget_before(load_state(paths_).log_start);
  index.add(found->first, {found->second, end()});
  index.save(paths_);
}

void LockedLogEnd::append(File& segment, BatchView batch, const Tally& tally) {
  if (batch.is_transactional()) prepare_transactional(segment, batch);
  const FilePosition position = checkpoint_.written.end.position;
  try {
    segment.write_at(position, batch.bytes());
  } catch (const Error&) {
    best_effort([&] { segment.truncate(position); });
    throw;
  }
  if (batch.is_transactional()) checkpoint_.transactions->apply(batch);
  if (position.value == 0) checkpoint_.segment_started = paths_.context().now();
  if (const std::optional<SummaryRow> row = checkpoint_.written.add(batch, tally)) {
    best_effort([&] { add_rows({&*row, 1}); });
  }
  best_effort([&] { write_head(file_, checkpoint_); });
}

void LockedLogEnd::roll() {
  const File closed(active().log(), Access::read);
  sync_or_flag(closed);
  // Create the next segment first: the last summary row is valid only if this one cannot grow.
  const File next(log_path(paths_.folder, end()), Access::create, closed.path());
  best_effort([&] {
    if (const std::optional<SummaryRow> row = checkpoint_.written.close_interval())
      add_rows({&*row, 1});
    finish_summary(active());
  });
  sync_folder(paths_.folder);
  checkpoint_.begin_segment(end(), paths_.context().now());
  checkpoint_.set_synced(checkpoint_.written, checkpoint_.first_open());
  write_head_durably(file_, checkpoint_);
  segment_id_ = next.status().id;
}

void LockedLogEnd::sync() {
  sync_or_flag(File(active().log(), Access::read));
  checkpoint_.set_synced(checkpoint_.written, checkpoint_.first_open());
  write_head_durably(file_, checkpoint_);
}

void LockedLogEnd::mark_synced(const SegmentProgress& target, Offset first_open_there) {
  if (target.end.position <= checkpoint_.synced.end.position) return;
  checkpoint_.set_synced(target, first_open_there);
  best_effort([&] { write_head(file_, checkpoint_); });
}

void LockedLogEnd::sync_or_flag(const File& segment) {
  try {
    segment.sync();
  } catch (const Error& error) {
    flag_failed_sync(paths_, {checkpoint_.segment, checkpoint_.synced.end.position});
    throw outcome_unknown(paths_, error);
  }
}

void flag_failed_sync(const PartitionPaths& paths, FailedSync failure) {
  best_effort([&] {
    File file(paths.head(), Access::update);
    std::optional<EndCheckpoint> checkpoint = read_head(file);
    if (!checkpoint || checkpoint->topic_id != paths.topic_id) return;
    checkpoint->failed_sync = std::min(checkpoint->failed_sync.value_or(failure), failure);
    write_head(file, *checkpoint);
    if (!paths.failed_sync_marker.empty())
      static_cast<void>(File(paths.failed_sync_marker, Access::ensure));
  });
}

Error outcome_unknown(const PartitionPaths& paths, const Error& cause) {
  return {
      ErrorCode::outcome_unknown,
      cause.message() +
          "; outcome unknown: records that were not yet acknowledged may or may not be in the log" +
          hint(Hint::outcome_unknown, paths.topic),
      cause.system_code()};
}

}  // namespace bark
