#include "maintain/archive.hpp"

#include <algorithm>

#include "base/units.hpp"
#include "fs/folder.hpp"
#include "maintain/archive_owner.hpp"
#include "segment/segment_reader.hpp"

namespace bark {
namespace {

// The first of the archived offsets that the folder does not hold, if there is any.
std::optional<Offset> first_missing(const Path& folder, const PartitionState& state) {
  Offset reached = state.log_start;
  for (const Offset base : list_segment_bases(folder)) {
    if (base > reached || reached >= state.local_start) break;
    const std::optional<Segment> segment = Segment::open(folder, base);
    if (segment) reached = std::max(reached, segment->end().offset);
  }
  return reached < state.local_start ? std::optional(reached) : std::nullopt;
}

// Read back from the file, and held to every CRC and to the original's size.
void verify_copy(const SegmentName& copy, const Segment& original, Offset end) {
  const File file(log_path(copy.folder, copy.base), Access::read);
  BatchScanner scanner(file, {}, copy.base);
  while (scanner.next()) continue;
  if (scanner.end() == ScanEnd::clean && scanner.offset() == end &&
      scanner.position() == original.end().position) {
    return;
  }
  fail(ErrorKind::failure,
       "cannot archive {}: its copy {} reads back wrong at byte {}; check the archive's disk",
       original.file().path(), file.path(), scanner.position());
}

void copy_segment(const Maintenance& job, const Segment& original, Offset end) {
  const std::string task = format("archiving {}", original.file().path());
  const SegmentName copy{job.state().archive, original.base()};
  SegmentDraft draft(copy, original.file().path());
  SegmentReader reader(original, end);
  while (const std::optional<BatchView> batch = reader.next_batch()) {
    Tally tally;
    for (Records records = reader.next_records(); !records.empty();
         records = reader.next_records()) {
      for (const Record& record : records) tally.add(record);
    }
    draft.add(*batch, tally);
    job.reporter().progress(task, draft.end().position.value, original.status().size);
  }
  draft.finish(original.status().modified);
  draft.install();
  verify_copy(copy, original, end);
}

// A log that was restored from a backup finds segments that its original archived later. They would
// overlap its own, and may hold the only copy of their records.
void quarantine_overlapping(const Maintenance& job, OffsetRange range) {
  const PartitionState& state = job.state();
  const Path quarantine = archive_quarantine(state);
  std::vector<Offset> bases = list_segment_bases(state.archive);
  std::erase_if(bases, [&](Offset base) { return !range.contains(base); });
  if (bases.empty()) return;
  make_folders_durably(quarantine);
  for (const Offset base : bases) {
    remove_path(summary_path(state.archive, base));
    rename_path(
        log_path(state.archive, base),
        quarantine / segment_name(base, format(".log.{}", job.paths().context().now().value)));
  }
  sync_folder(quarantine);
  sync_folder(state.archive);
  job.reporter().warn(
      format("another copy of this log had archived {} of {} from offset {}; moved to {}",
             format_count(std::ssize(bases), "segment"), quote(job.paths().topic), bases.front(),
             quarantine));
}

// Whether an archived file that the state does not count is the copy of a segment that is still
// local, left by a job that was cut short. After a restore it may hold more than the local one.
bool is_spare_copy(const Path& archive, Offset base, const std::vector<Offset>& local) {
  const auto original = std::ranges::lower_bound(local, base);
  if (local.end() - original < 2 || *original != base) return false;
  try {
    const std::optional<Segment> copy = Segment::open(archive, base);
    return copy && copy->end().offset <= original[1];
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::damaged) throw;
    return true;
  }
}

std::vector<Offset> unneeded_in_archive(const PartitionPaths& paths, const PartitionState& state) {
  const std::vector<Offset> bases = list_segment_bases(state.archive);
  const std::vector<Offset> local = list_segment_bases(paths.folder);
  std::vector<Offset> unneeded;
  for (std::size_t index = 0; index < bases.size(); ++index) {
    const Offset next = index + 1 < bases.size() ? bases[index + 1] : Offset::max();
    if (bases[index] < state.local_start ? std::min(next, state.local_start) <= state.log_start
                                         : is_spare_copy(state.archive, bases[index], local)) {
      unneeded.push_back(bases[index]);
    }
  }
  return unneeded;
}

bool owns_archive(const PartitionPaths& paths, const PartitionState& state) {
  return !state.archive.empty() &&
         owner_of_archive(paths.folder.parent(), state.archive.parent()) == ArchiveOwner::this_log;
}

// The folder may be a symbolic link, which remove_tree() does not follow.
void remove_partition_folder(const Path& folder) {
  remove_tree(metadata_folder(folder));
  for (const Offset base : list_segment_bases(folder)) remove_path(log_path(folder, base));
  remove_tree(folder);
}

// The owner's file goes last, so that a delete that is cut short can be finished.
void remove_owned_archive(const Path& topic_archive) {
  for (const std::string& name : list_folder(topic_archive)) {
    if (to_integer(name)) remove_partition_folder(topic_archive / name);
  }
  sync_folder(topic_archive);
  remove_path(archive_owner_file(topic_archive));
  remove_tree(topic_archive);
}

}  // namespace

Path archive_of_topic(const Path& archive_dir, std::string_view topic_id) {
  return archive_dir / topic_id;
}

Path archive_of_partition(const PartitionPaths& paths, const Path& archive_dir) {
  if (archive_dir.empty()) return {};
  return archive_of_topic(archive_dir, paths.topic_id) / std::to_string(paths.id);
}

void make_archive(const Path& log, const Path& archive_dir, std::string_view topic_id,
                  const Path& archive_model, const Path& topic_model) {
  make_folder(archive_dir, archive_model);
  make_folder(archive_of_topic(archive_dir, topic_id), topic_model);
  make_folders_durably(archive_dir);
  make_folders_durably(archive_of_topic(archive_dir, topic_id));
  set_archive_owner(log, archive_of_topic(archive_dir, topic_id));
}

void check_archive_holds_all(const PartitionPaths& paths, const PartitionState& state,
                             const Path& archive_dir) {
  if (!has_archived_segments(state)) return;
  if (archive_dir.empty()) {
    throw Error(ErrorKind::failure,
                format("topic {} still has records in the archive {}; keep archive.dir",
                       quote(paths.topic), state.archive) +
                    hint(Hint::archive_in_use, paths.topic, paths.id, state.local_start));
  }
  const Path folder = archive_of_partition(paths, archive_dir);
  // Damage must not keep a log from taking its own archive over, since repair needs that first.
  if (folder == state.archive) return require_archive(paths, state);
  if (const std::optional<Offset> missing = first_missing(folder, state)) {
    fail(ErrorKind::failure,
         "cannot find offset {} of topic {} in {}; mount it, or first move {} into {}", *missing,
         quote(paths.topic), folder, state.archive.parent(), archive_dir);
  }
}

void use_archive(Maintenance& job, const Path& archive_dir) {
  const PartitionPaths& paths = job.paths();
  const Path folder = archive_of_partition(paths, archive_dir);
  if (!folder.empty() && !exists(folder.parent())) {
    throw Error(ErrorKind::failure,
                format("cannot reach the archive of topic {}: {} is missing; mount it",
                       quote(paths.topic), folder.parent()) +
                    hint(Hint::archive_missing, paths.topic));
  }
  check_archive_holds_all(paths, job.state(), archive_dir);
  if (folder == job.state().archive) return;
  prune_archive(job);
  // No later erasure, trim or delete will look there.
  if (archive_needs_pruning(paths, job.state())) {
    const Path& old = job.state().archive;
    job.reporter().warn(
        format("{}, so the dropped segments in {} stay; remove them by hand if no log needs them",
               describe_archive_owner(paths.folder.parent(), old.parent()), old));
  }
  job.change_state([&](PartitionState& state) { state.archive = folder; });
}

bool archive_is_mounted(const PartitionState& state) {
  return !state.archive.empty() && exists(archive_owner_file(state.archive.parent()));
}

Offset first_in_archive(const PartitionState& state) {
  const std::vector<Offset> bases = list_segment_bases(state.archive);
  return bases.empty() ? state.local_start : std::min(bases.front(), state.local_start);
}

void require_archive(const PartitionPaths& paths, const PartitionState& state) {
  if (!has_archived_segments(state)) return;
  const Offset first = first_in_archive(state);
  if (first <= state.log_start) return;
  if (!archive_is_mounted(state)) throw archive_unreachable(paths, state, state.log_start);
  throw Error(ErrorKind::failure,
              format("cannot find {} of {} in the archive {}; if this log is a copy, its original "
                     "may have dropped them",
                     format_offsets({state.log_start, first}), quote(paths.topic), state.archive) +
                  hint(Hint::archived_segments_missing, paths.topic, paths.id, first));
}

void archive_segments(Maintenance& job, std::span<const OffsetRange> ranges,
                      const std::function<void(std::size_t)>& done) {
  if (ranges.empty()) return;
  const PartitionPaths& paths = job.paths();
  const Path folder = job.state().archive;
  const auto refuse = [&] {
    fail(ErrorKind::failure, "stopped archiving {}: {}", quote(paths.topic),
         describe_archive_owner(paths.folder.parent(), folder.parent()));
  };
  if (!claim_archive(paths, folder.parent())) refuse();
  prune_archive(job);  // it may have had no owner until now
  make_folder(folder, paths.folder);
  make_folder(metadata_folder(folder), metadata_folder(paths.folder));
  sync_folder(folder.parent());
  quarantine_overlapping(job, {ranges.front().begin, ranges.back().end});
  for (std::size_t index = 0; index < ranges.size(); ++index) {
    const OffsetRange range = ranges[index];
    if (!owns_archive(paths, job.state())) refuse();
    try {
      copy_segment(job, job.open_segment({paths.folder, range.begin}), range.end);
    } catch (const Error& error) {
      throw paths.with_remedy(error);
    }
    job.change_state([&](PartitionState& state) { state.local_start = range.end; });
    remove_segment({paths.folder, range.begin});
    done(index);
  }
}

void prune_archive(const Maintenance& job) {
  const PartitionState& state = job.state();
  if (!owns_archive(job.paths(), state)) return;
  const Path metadata = metadata_folder(state.archive);
  for (const std::string& name : list_folder(metadata)) {
    if (name.ends_with(draft_suffix) && remove_path(metadata / name)) sync_folder(metadata);
  }
  const std::vector<Offset> unneeded = unneeded_in_archive(job.paths(), state);
  for (const Offset base : unneeded) remove_segment({state.archive, base});
  if (!unneeded.empty()) sync_folder(state.archive);
}

bool archive_needs_pruning(const PartitionPaths& paths, const PartitionState& state) {
  return !state.archive.empty() && !unneeded_in_archive(paths, state).empty();
}

Path archive_quarantine(const PartitionState& state) {
  return PartitionPaths{state.archive}.quarantine();
}

void remove_partition_archive(const PartitionPaths& paths) {
  const std::optional<PartitionState> state =
      decode_state(paths.context(), read_file(paths.state()).value_or(""));
  if (!state || state->archive.empty()) return;
  if (!owns_archive(paths, *state)) {
    if (!has_archived_segments(*state) || archive_is_mounted(*state) || exists(state->archive)) {
      return;
    }
    return paths.reporter().warn(
        format("cannot reach the archive {}; remove it when it is back", state->archive));
  }
  remove_partition_folder(state->archive);
  const Path topic_archive = state->archive.parent();
  if (list_folder(topic_archive).size() == 1) remove_owned_archive(topic_archive);
}

void remove_topic_archive(const Path& log, const Path& topic_archive) {
  if (owner_of_archive(log, topic_archive) == ArchiveOwner::this_log) {
    return remove_owned_archive(topic_archive);
  }
  if (list_folder(topic_archive).empty()) return;
  log.context().reporter.warn(
      format("{}, so it was left as it is; remove it by hand if no log needs it",
             describe_archive_owner(log, topic_archive)));
}

}  // namespace bark
