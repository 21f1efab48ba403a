#include "partition/locked_head.hpp"

#include "base/time.hpp"
#include "base/units.hpp"
#include "fs/folder.hpp"
#include "partition/quarantine.hpp"
#include "partition/state.hpp"
#include "segment/summary.hpp"

namespace bark {
namespace {

// For a write that only spares later work: whoever comes next makes up for it by scanning.
template <class Action>
void as_a_hint(Action action) {
  try {
    action();
  } catch (const Error&) {
    return;
  }
}

// Of a segment that is closed. Nobody looks at it again, so it must be whole and durable.
void settle_summary(const Path& folder, Offset base) {
  if (!mend_closed_summary(folder, base)) File(summary_path(folder, base), Access::read).sync();
}

// A writer that died in mid-roll may not have given its empty segment the right permissions yet.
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

File open_head_file(const PartitionPaths& place) {
  if (std::optional<File> file = File::open_if_exists(place.head(), Access::update)) {
    return std::move(*file);
  }
  static_cast<void>(load_state(place));  // throws unless the folder is still this topic's
  return {place.head(), Access::ensure, place.state()};
}

}  // namespace

FileLock lock_partition(const PartitionPaths& place, const Path& lock_file, Duration timeout) {
  try {
    return FileLock::acquire(lock_file, timeout);
  } catch (const Error& error) {
    if (error.system_code() == ENOENT) throw missing_file_error(place, lock_file);
    throw;
  }
}

LockedHead::LockedHead(const PartitionPaths& place, FileLock lock, Reporter& reporter)
    : place_(place), lock_(std::move(lock)), reporter_(reporter), file_(open_head_file(place)) {
  const LogEnd tail = scan_log_end(place, read_head(file_));
  if (tail.damage) throw Error(*tail.damage);
  head_ = tail.head;
  segment_id_ = tail.file.id;
  const bool as_stored = tail.stored && tail.stored->boot_id == head_.boot_id &&
                         tail.stored->segment == head_.segment &&
                         tail.stored->written.end == head_.written.end;
  if (!as_stored || tail.has_loose_bytes() || head_.failed_sync) recover(tail);
}

// Each step can be cut short and done again, because the head changes last.
void LockedHead::recover(const LogEnd& tail) {
  drop_rows_from(tail.extent().trusted_rows);
  if (tail.has_loose_bytes()) set_loose_bytes_aside(tail);
  if (!tail.new_rows.empty()) as_a_hint([&] { add_rows(tail.new_rows); });
  if (tail.stored && end() < tail.stored->written.end.offset) ++head_.setbacks;
  if (head_.failed_sync) rewrite_after_failed_sync(*head_.failed_sync);
  if (tail.stored && tail.passed_segments.empty()) return write_head(file_, head_);

  for (const Offset base : tail.passed_segments) {
    as_a_hint([&] { settle_summary(place_.folder, base); });
  }
  if (tail.file.size == 0 && !tail.passed_segments.empty()) {
    const Path previous = log_path(place_.folder, tail.passed_segments.back());
    if (differs_in_permissions(tail.file, previous)) {
      segment_id_ = remake_empty_segment(log_path(place_.folder, head_.segment), previous);
    }
  }
  sync_folder(place_.folder);
  write_head_durably(file_, head_);
  if (tail.stored) return;
  sync_folder(metadata_folder(place_.folder));
  reporter_.warn(format("{} was unreadable, and was rebuilt from the log", place_.head()));
}

void LockedHead::set_loose_bytes_aside(const LogEnd& tail) {
  File segment(log_path(place_.folder, head_.segment), Access::update);
  const Range<FilePosition> loose{head_.written.end.position, {tail.file.size}};
  const Path copy = quarantine_bytes(place_, segment, loose);
  segment.truncate(loose.begin);
  sync_or_flag(segment);
  reporter_.warn(format("an unfinished append of {} at offset {} was moved from {} to {}",
                        format_count(loose.end - loose.begin, "byte"), end(), segment.path(),
                        copy));
}

// The kernel marks pages clean when their write fails, so only writing them again gets them out.
void LockedHead::rewrite_after_failed_sync(FailedSync failure) {
  for (const Offset base : list_segment_bases(place_.folder)) {
    if (base < failure.segment) continue;
    std::optional<File> segment =
        File::open_if_exists(log_path(place_.folder, base), Access::update);
    if (!segment) continue;
    const FilePosition from = base == failure.segment ? failure.position : FilePosition{};
    copy_bytes(*segment, {from, segment->end()}, *segment, from);
    sync_or_flag(*segment);
  }
  if (head_.synced.end.offset < end()) {
    reporter_.warn(
        format("stored {} of partition {} of {}, which a failed sync had held back; do not send "
               "those records again",
               format_offsets({head_.synced.end.offset, end()}), place_.id, quote(place_.topic)));
  }
  head_.failed_sync.reset();
  head_.synced = head_.written;
}

// Rows past the trusted mark may tell of batches that are gone, and must not outlast new ones.
void LockedHead::drop_rows_from(std::int64_t index) {
  const Path path = summary_path(place_.folder, head_.segment);
  if (!exists(path)) return;
  File summary(path, Access::ensure, log_path(place_.folder, head_.segment));
  // A power cut may have torn earlier ones too.
  const FilePosition kept{std::ssize(read_rows(summary, head_.segment, index)) * summary_row_bytes};
  if (summary.end() > kept) summary.truncate(kept);
  summary.sync();  // also for a recovery that died just before this
}

// These are the last rows that the written mark counts.
void LockedHead::add_rows(std::span<const SummaryRow> rows) {
  const std::int64_t first = head_.written.rows - std::ssize(rows);
  File summary(summary_path(place_.folder, head_.segment), Access::ensure,
               log_path(place_.folder, head_.segment));
  if (summary.end().value < first * summary_row_bytes) {
    rebuild_open_summary(place_.folder, head_.segment);
  }
  write_rows(summary, head_.segment, first, rows);
}

void LockedHead::append(File& segment, BatchView batch, const Tally& tally) {
  const FilePosition position = head_.written.end.position;
  try {
    segment.write_at(position, batch.bytes());
  } catch (const Error&) {
    as_a_hint([&] { segment.truncate(position); });
    throw;
  }
  if (position.value == 0) head_.segment_started = wall_time();
  if (const std::optional<SummaryRow> row = head_.written.add(batch, tally)) {
    as_a_hint([&] { add_rows({&*row, 1}); });
  }
  as_a_hint([&] { write_head(file_, head_); });
}

void LockedHead::roll() {
  const File closed(log_path(place_.folder, head_.segment), Access::read);
  sync_or_flag(closed);
  // First, since the summary's last row is right only for a segment that never grows again.
  const File next(log_path(place_.folder, end()), Access::create, closed.path());
  as_a_hint([&] {
    if (const std::optional<SummaryRow> row = head_.written.close_stretch()) add_rows({&*row, 1});
    settle_summary(place_.folder, head_.segment);
  });
  sync_folder(place_.folder);
  head_.begin_segment(end());
  write_head_durably(file_, head_);
  segment_id_ = next.status().id;
}

void LockedHead::sync() {
  sync_or_flag(File(log_path(place_.folder, head_.segment), Access::read));
  head_.synced = head_.written;
  write_head_durably(file_, head_);
}

void LockedHead::mark_synced(const SegmentProgress& target) {
  if (target.end.position <= head_.synced.end.position) return;
  head_.synced = target;
  as_a_hint([&] { write_head(file_, head_); });
}

void LockedHead::sync_or_flag(const File& segment) {
  try {
    segment.sync();
  } catch (const Error& error) {
    flag_failed_sync(place_, {head_.segment, head_.synced.end.position});
    throw outcome_unknown(place_, error);
  }
}

void flag_failed_sync(const PartitionPaths& place, FailedSync failure) {
  as_a_hint([&] {
    File file(place.head(), Access::update);
    std::optional<EndCheckpoint> head = read_head(file);
    if (!head || head->topic_id != place.topic_id) return;
    head->failed_sync = std::min(head->failed_sync.value_or(failure), failure);
    write_head(file, *head);
    if (!place.failed_sync_marker.empty())
      static_cast<void>(File(place.failed_sync_marker, Access::ensure));
  });
}

Error outcome_unknown(const PartitionPaths& place, const Error& cause) {
  return {
      ErrorCode::outcome_unknown,
      cause.message() +
          "; outcome unknown: records that were not yet acknowledged may or may not be in the log" +
          hint(Hint::outcome_unknown, place.topic),
      cause.system_code()};
}

}  // namespace bark
