#include "maintain/maintenance.hpp"

#include <algorithm>

#include "os/folder.hpp"
#include "partition/appender.hpp"

namespace bark {
namespace {

// Sequences wrap, so of two the later is the one that is less than half a turn ahead.
bool is_later_sequence(std::int64_t sequence, std::int64_t other) {
  return ((sequence - other) & sequence_mask) <= sequence_mask / 2;
}

// A boundary after a damaged place, if the summary knows of one.
std::optional<SegmentPoint> point_after(const Segment& segment, FilePosition damage, Offset end) {
  std::optional<SegmentPoint> nearest;
  for (SegmentPoint point = segment.point_before(end); point.position > damage;) {
    nearest = point;
    point = segment.point_before(point.offset - 1);
  }
  return nearest;
}

}  // namespace

void remove_segment(const SegmentName& name) {
  remove_path(summary_path(name.folder, name.base));
  remove_path(log_path(name.folder, name.base));
}

Maintenance Maintenance::begin(const PartitionPlace& place, Duration lock_timeout,
                               Reporter& reporter) {
  return {place, lock_partition(place, place.maintain_lock(), lock_timeout), lock_timeout,
          reporter};
}

std::optional<Maintenance> Maintenance::try_begin(const PartitionPlace& place, Reporter& reporter) {
  std::optional<FileLock> lock = FileLock::try_acquire(place.maintain_lock());
  if (!lock) return std::nullopt;
  return Maintenance(place, std::move(*lock), Duration::zero(), reporter);
}

Maintenance::Maintenance(PartitionPlace place, FileLock lock, Duration lock_timeout,
                         Reporter& reporter)
    : place_(std::move(place)),
      lock_(std::move(lock)),
      lock_timeout_(lock_timeout),
      reporter_(&reporter),
      state_(load_state(place_)) {
  // A job may have died between a rename and its sync. What we remove must not outlast that rename.
  sync_folder(metadata_folder(place_.folder));
  sync_folder(place_.folder);
  remove_temporary_files();
  remove_passed_segments();
  finish_merge();
}

Head Maintenance::settle() {
  return roll_if([](const Head&) { return false; });
}

Head Maintenance::roll() {
  return roll_if([](const Head&) { return true; });
}

Head Maintenance::roll_if(const std::function<bool(const Head&)>& due) {
  return Appender(place_, {.lock_timeout = lock_timeout_}, *reporter_).roll_if(due);
}

StoredLog Maintenance::settled_log() {
  settle();
  return {place_, ReadLevel::written, *reporter_};
}

Segment Maintenance::open_segment(const SegmentName& name) const {
  if (std::optional<Segment> segment = Segment::open(name.folder, name.base)) {
    return std::move(*segment);
  }
  throw missing_file_error(place_, log_path(name.folder, name.base));
}

Offset Maintenance::closed_end() const {
  const std::optional<Head> head = load_head(place_);
  if (!head) throw place_.with_remedy({Fault::damaged, format("{} is unreadable", place_.head())});
  // A writer may be in mid-roll, and a power cut must not bring back a head that names what we
  // drop.
  File(place_.head(), Access::read).sync();
  return head->segment;
}

void Maintenance::change_state(const StateEdit& edit) {
  PartitionState next = state_;
  edit(next);
  save_state(place_, next);
  state_ = std::move(next);
}

void Maintenance::note_sequence(BatchView batch) {
  const ProducerStamp stamp = batch.producer();
  if (stamp.id < 0 || stamp.base_sequence < 0) return;
  const std::int32_t next = batch.next_sequence();
  std::int32_t& saved = state_.next_sequences.try_emplace(stamp.id, next).first->second;
  if (is_later_sequence(next, saved)) saved = next;
}

void Maintenance::note_sequences(OffsetRange range) {
  if (range.empty() || !exists(place_.stamped_marker())) return;
  for (const SegmentName& name : list_live_segments(place_, state_, range.begin)) {
    if (name.base >= range.end) break;
    const Segment segment = open_segment(name);
    for (std::optional<SegmentPoint> start = segment.point_before(range.begin); start;) {
      BatchScanner scanner(segment.file(), start->position, start->offset);
      while (scanner.offset() < range.end) {
        const std::optional<BatchView> batch = scanner.next();
        if (!batch) break;
        note_sequence(*batch);
      }
      if (scanner.end() == ScanEnd::clean) break;
      start = point_after(segment, scanner.position(), range.end);
    }
  }
}

void Maintenance::replace(SegmentDraft& draft, Timestamp modified, const StateEdit& edit) {
  const OffsetRange range{draft.name().base, draft.end().offset};
  const bool merges = draft.name().folder == place_.folder &&
                      std::ranges::any_of(list_segment_bases(place_.folder), [&](Offset base) {
                        return base > range.begin && base < range.end;
                      });
  draft.finish(modified);
  change_state([&](PartitionState& state) {
    ++state.rewrites;
    if (merges) state.merge = range;
    if (edit) edit(state);
  });
  draft.install();
  finish_merge();
}

void Maintenance::finish_merge() {
  if (!state_.merge) return;
  const OffsetRange merge = *state_.merge;
  if (merge_is_committed(place_, merge)) {
    for (const Offset base : list_segment_bases(place_.folder)) {
      if (base > merge.begin && base < merge.end) remove_segment({place_.folder, base});
    }
    sync_folder(place_.folder);
  }
  change_state([](PartitionState& state) { state.merge.reset(); });
}

void Maintenance::remove_passed_segments() {
  const std::vector<Offset> bases = list_segment_bases(place_.folder);
  const Offset start = std::max(state_.log_start, state_.local_start);
  std::size_t removed = 0;
  for (; removed + 1 < bases.size() && bases[removed + 1] <= start; ++removed) {
    remove_segment({place_.folder, bases[removed]});
  }
  if (removed > 0) sync_folder(place_.folder);
}

void Maintenance::remove_temporary_files() const {
  const Path folder = metadata_folder(place_.folder);
  const std::vector<Offset> bases = list_segment_bases(place_.folder);
  // A summary whose segment is missing from the log's midst tells what was lost, and stays.
  const Offset first = bases.empty() ? Offset{} : std::min(bases.front(), state_.log_start);
  for (const std::string& name : list_folder(folder)) {
    const std::optional<Offset> summary = segment_base(name, ".summary");
    if (name.ends_with(draft_suffix) || (summary && *summary < first)) remove_path(folder / name);
  }
}

}  // namespace bark
