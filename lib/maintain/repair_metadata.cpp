#include "maintain/repair_metadata.hpp"

#include "fs/folder.hpp"
#include "maintain/archive.hpp"
#include "partition/layout.hpp"
#include "partition/locked_log_end.hpp"
#include "partition/quarantine.hpp"
#include "segment/summary.hpp"

namespace bark {
namespace {

PartitionState rebuild_state(const PartitionPaths& paths, const RepairOptions& options) {
  const Path archive = archive_of_partition(paths, options.archive_dir);
  PartitionState state = guess_state(paths, archive);
  if (!archive.empty() && state.log_start > Offset{0} && !exists(archive.parent())) {
    fail(ErrorKind::damaged,
         "cannot rebuild {}: the archive {} is not there; mount it, or create it if it was never "
         "used",
         paths.state(), archive.parent());
  }
  state.rewrites = paths.context().now().value;  // unlike any count that a reader remembers
  options.tell({.partition = paths.id,
                .file = paths.state(),
                .problem = why_unusable(paths.state()),
                .action = format("rebuild it, to start at offset {}; not recovered: any trim "
                                 "within that segment, earlier repairs, and the sequences of pipes",
                                 state.log_start)});
  return state;
}

// A roll that asks nothing of the old head. The file comes first, so that no reader finds a head
// that names a missing one.
void start_segment_after(const PartitionPaths& paths, const PartitionLayout& layout) {
  const ExpectedSegment& last = layout.segments.back();
  const SegmentCheck check = check_segment(last, 1);
  const Offset end = check.end;
  if (const auto old = File::open_if_exists(log_path(paths.folder, last.base), Access::read)) {
    old->sync();
  }
  File next(log_path(paths.folder, end), Access::ensure, log_path(paths.folder, last.base));
  if (next.end().value > 0) {
    quarantine_bytes(paths, next, {{}, next.end()});
    next.truncate({});
  }
  next.sync();
  remove_path(summary_path(paths.folder, end));
  if (end > last.base && exists(log_path(paths.folder, last.base))) {
    remove_path(summary_path(paths.folder, last.base));
    if (check.damage.empty()) repair_closed_summary(paths.folder, last.base);
  }
  sync_folder(paths.folder);

  EndCheckpoint checkpoint = layout.head.value_or(EndCheckpoint{.topic_id = paths.topic_id});
  checkpoint.boot_id = paths.folder.disk().boot_id();
  checkpoint.begin_segment(end, paths.context().now());
  ++checkpoint.truncation_epoch;  // a running producer cannot know that its unsynced records are
                                  // still there
  File file(paths.head(), Access::ensure, paths.state());
  write_head_durably(file, checkpoint);
  sync_folder(metadata_folder(paths.folder));
}

}  // namespace

void repair_lock_files(const PartitionPaths& paths, const RepairOptions& options) {
  if (!exists(paths.folder)) {
    if (!paths.topic_exists || !paths.topic_exists()) throw paths.deleted();
    fail(ErrorKind::damaged,
         "{} is missing, and nothing tells which offsets it had; restore it, or to start it again "
         "from offset 0, create it empty and repair again",
         paths.folder);
  }
  for (const Path& lock : {paths.maintain_lock(), paths.append_lock()}) {
    if (exists(lock)) continue;
    options.tell({paths.id, lock, {}, {}, "it is missing", "create it"});
    if (options.mode == RepairMode::dry_run) continue;
    make_folder(lock.parent());
    static_cast<void>(File::ensure_lock_file(lock));
  }
}

PartitionState repair_state(const PartitionPaths& paths, const RepairOptions& options) {
  const std::optional<PartitionState> stored = load_state_if_intact(paths);
  if (stored && !merge_is_damaged(paths, *stored)) return *stored;
  PartitionState state = stored ? *stored : rebuild_state(paths, options);
  if (stored) state.merge.reset();
  if (options.mode == RepairMode::dry_run) return state;
  // The marker may have gone with the state, and to have it needlessly costs only time.
  if (!stored) static_cast<void>(File(paths.producer_id_marker(), Access::ensure));
  save_state(paths, state);
  return state;
}

void repair_checkpoint(const PartitionPaths& paths, const PartitionState& state,
                       const RepairOptions& options) {
  std::optional<FileLock> lock;
  if (options.mode == RepairMode::mend) {
    lock = lock_partition(paths, paths.append_lock());
  }
  const PartitionLayout layout = find_layout(paths, state);
  if (!layout.end_is_in_doubt()) return;
  options.tell(
      {.partition = paths.id,
       .file = paths.head(),
       .problem = layout.head ? "it does not match the segments" : why_unusable(paths.head()),
       .action = layout.head ? "start a new segment past every offset that was used"
                             : "rebuild it from the segments that are there"});
  if (options.mode == RepairMode::mend) start_segment_after(paths, layout);
}

}  // namespace bark
