#include "maintain/repair_metadata.hpp"

#include "base/time.hpp"
#include "fs/folder.hpp"
#include "maintain/archive.hpp"
#include "partition/layout.hpp"
#include "partition/locked_head.hpp"
#include "partition/quarantine.hpp"
#include "segment/summary.hpp"

namespace bark {
namespace {

PartitionState rebuild_state(const PartitionPaths& place, const RepairOptions& options) {
  const Path archive = archive_of_partition(place, options.archive_dir);
  PartitionState state = guess_state(place, archive);
  if (!archive.empty() && state.log_start > Offset{0} && !exists(archive.parent())) {
    fail(ErrorKind::damaged,
         "cannot rebuild {}: the archive {} is not there; mount it, or create it if it was never "
         "used",
         place.state(), archive.parent());
  }
  state.rewrites = wall_time().value;  // unlike any count that a reader remembers
  options.tell({.partition = place.id,
                .file = place.state(),
                .problem = why_unusable(place.state()),
                .action = format("rebuild it, to start at offset {}; not recovered: any trim "
                                 "within that segment, earlier repairs, and the sequences of pipes",
                                 state.log_start)});
  return state;
}

// A roll that asks nothing of the old head. The file comes first, so that no reader finds a head
// that names a missing one.
void start_segment_after(const PartitionPaths& place, const PartitionLayout& layout) {
  const ExpectedSegment& last = layout.segments.back();
  const SegmentCheck check = check_segment(last, 1);
  const Offset end = check.end;
  if (const auto old = File::open_if_exists(log_path(place.folder, last.base), Access::read)) {
    old->sync();
  }
  File next(log_path(place.folder, end), Access::ensure, log_path(place.folder, last.base));
  if (next.end().value > 0) {
    quarantine_bytes(place, next, {{}, next.end()});
    next.truncate({});
  }
  next.sync();
  remove_path(summary_path(place.folder, end));
  if (end > last.base && exists(log_path(place.folder, last.base))) {
    remove_path(summary_path(place.folder, last.base));
    if (check.damage.empty()) mend_closed_summary(place.folder, last.base);
  }
  sync_folder(place.folder);

  EndCheckpoint head = layout.head.value_or(EndCheckpoint{.topic_id = place.topic_id});
  head.boot_id = place.folder.disk().boot_id();
  head.begin_segment(end);
  ++head.setbacks;  // a running producer cannot know that its unsynced records are still there
  File file(place.head(), Access::ensure, place.state());
  write_head_durably(file, head);
  sync_folder(metadata_folder(place.folder));
}

}  // namespace

void mend_lock_files(const PartitionPaths& place, const RepairOptions& options) {
  if (!exists(place.folder)) {
    if (!place.topic_exists || !place.topic_exists()) throw place.deleted();
    fail(ErrorKind::damaged,
         "{} is missing, and nothing tells which offsets it had; restore it, or to start it again "
         "from offset 0, create it empty and repair again",
         place.folder);
  }
  for (const Path& lock : {place.maintain_lock(), place.append_lock()}) {
    if (exists(lock)) continue;
    options.tell({place.id, lock, {}, {}, "it is missing", "create it"});
    if (options.mode == RepairMode::dry_run) continue;
    make_folder(lock.parent());
    static_cast<void>(File::ensure_lock_file(lock));
  }
}

PartitionState mend_state(const PartitionPaths& place, const RepairOptions& options) {
  const std::optional<PartitionState> stored = load_state_if_intact(place);
  if (stored && !merge_is_damaged(place, *stored)) return *stored;
  PartitionState state = stored ? *stored : rebuild_state(place, options);
  if (stored) state.merge.reset();
  if (options.mode == RepairMode::dry_run) return state;
  // The marker may have gone with the state, and to have it needlessly costs only time.
  if (!stored) static_cast<void>(File(place.stamped_marker(), Access::ensure));
  save_state(place, state);
  return state;
}

void mend_head(const PartitionPaths& place, const PartitionState& state,
               const RepairOptions& options) {
  std::optional<FileLock> lock;
  if (options.mode == RepairMode::mend) {
    lock = lock_partition(place, place.append_lock(), options.lock_timeout);
  }
  const PartitionLayout layout = find_layout(place, state);
  if (!layout.end_is_in_doubt()) return;
  options.tell(
      {.partition = place.id,
       .file = place.head(),
       .problem = layout.head ? "it does not match the segments" : why_unusable(place.head()),
       .action = layout.head ? "start a new segment past every offset that was used"
                             : "rebuild it from the segments that are there"});
  if (options.mode == RepairMode::mend) start_segment_after(place, layout);
}

}  // namespace bark
