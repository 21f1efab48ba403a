#include "maintain/archive.hpp"

#include "maintain/batch_walk.hpp"
#include "os/folder.hpp"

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
  fail(Fault::failure,
       "cannot archive {}: its copy {} reads back wrong at byte {}; check the archive's disk",
       original.file().path(), file.path(), scanner.position());
}

void copy_segment(const Maintenance& job, const Segment& original, Offset end) {
  const std::string task = format("archiving {}", original.file().path());
  const SegmentName copy{job.state().archive, original.base()};
  SegmentDraft draft(copy);
  BatchWalk walk(original, end);
  while (const std::optional<BatchView> batch = walk.next_batch()) {
    Tally tally;
    for (Records records = walk.next_records(); !records.empty(); records = walk.next_records()) {
      for (const Record& record : records) tally.add(record);
    }
    draft.add(*batch, tally);
    job.reporter().progress(task, draft.end().position.value, original.status().size);
  }
  draft.finish(original.status().modified);
  draft.install();
  verify_copy(copy, original, end);
}

}  // namespace

Path archive_of_topic(const Path& archive_dir, std::string_view topic_id) {
  return archive_dir / topic_id;
}

Path archive_of_partition(const PartitionPlace& place, const Path& archive_dir) {
  if (archive_dir.empty()) return {};
  return archive_of_topic(archive_dir, place.topic_id) / std::to_string(place.id);
}

void make_archive(const Path& archive_dir, std::string_view topic_id) {
  make_folder(archive_dir);
  make_folders_durably(archive_dir);
  make_folders_durably(archive_of_topic(archive_dir, topic_id));
}

void check_archive_holds_all(const PartitionPlace& place, const PartitionState& state,
                             const Path& archive_dir) {
  if (!has_archived_segments(state)) return;
  if (archive_dir.empty()) {
    fail(Fault::failure,
         "topic {} still has records in the archive {}; keep archive.dir, or first drop them with "
         "'bark topic trim {} --before {}={}'",
         quote(place.topic), state.archive, place.topic, place.id, state.local_start);
  }
  const Path folder = archive_of_partition(place, archive_dir);
  const std::optional<Offset> missing = first_missing(folder, state);
  if (!missing) return;
  fail(Fault::failure, "cannot find offset {} of topic {} in {}; mount it{}", *missing,
       quote(place.topic), folder,
       folder == state.archive
           ? ""
           : format(", or first move {} into {}", state.archive.parent(), archive_dir));
}

void use_archive(Maintenance& job, const Path& archive_dir) {
  const PartitionPlace& place = job.place();
  const Path folder = archive_of_partition(place, archive_dir);
  if (!folder.empty() && !exists(folder.parent())) {
    fail(Fault::failure,
         "cannot reach the archive of topic {}: {} is missing; mount it, or say where it is with "
         "'bark topic config {} archive.dir=DIR'",
         quote(place.topic), folder.parent(), place.topic);
  }
  if (folder == job.state().archive) return require_archive(job);
  check_archive_holds_all(place, job.state(), archive_dir);
  tidy_archive(job);
  job.change_state([&](PartitionState& state) { state.archive = folder; });
}

void require_archive(const Maintenance& job) {
  const PartitionState& state = job.state();
  if (!has_archived_segments(state)) return;
  const std::vector<Offset> bases = list_segment_bases(state.archive);
  if (bases.empty() || bases.front() > state.log_start) {
    throw archive_unreachable(job.place(), state, state.log_start);
  }
}

void archive_segment(Maintenance& job, OffsetRange range) {
  const Path folder = job.state().archive;
  make_folder(folder);
  make_folder(metadata_folder(folder));
  sync_folder(folder.parent());
  try {
    copy_segment(job, job.open_segment({job.place().folder, range.begin}), range.end);
  } catch (const Error& error) {
    throw job.place().with_remedy(error);
  }
  job.change_state([&](PartitionState& state) { state.local_start = range.end; });
  remove_segment({job.place().folder, range.begin});
}

void tidy_archive(const Maintenance& job) {
  const PartitionState& state = job.state();
  if (state.archive.empty()) return;
  const Path metadata = metadata_folder(state.archive);
  bool removed = false;
  for (const std::string& name : list_folder(metadata)) {
    if (name.ends_with(draft_suffix) && remove_path(metadata / name)) sync_folder(metadata);
  }
  const std::vector<Offset> bases = list_segment_bases(state.archive);
  for (std::size_t index = 0; index < bases.size(); ++index) {
    const Offset next = index + 1 < bases.size() ? bases[index + 1] : Offset::max();
    const bool is_passed = std::min(next, state.local_start) <= state.log_start;
    // Only while the original is there: the state may be older than the archive, after a restore.
    const bool is_spare =
        bases[index] >= state.local_start && exists(log_path(job.place().folder, bases[index]));
    if (bases[index] < state.local_start ? !is_passed : !is_spare) continue;
    remove_segment({state.archive, bases[index]});
    removed = true;
  }
  if (removed) sync_folder(state.archive);
}

}  // namespace bark
