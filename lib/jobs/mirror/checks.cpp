#include "jobs/mirror/checks.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "process/signals.hpp"
#include "stream/rewind.hpp"

namespace bark {
namespace {

// The value that a tombstone deletes goes no later than the tombstone does. So a copy has missed
// nothing if the source still has all of its records: a first run that was cut short, say.
bool source_has_all_of(StoredLog& copy, StoredLog& source) {
  const OffsetRange bounds = copy.bounds();
  const std::int64_t records = copy.count(bounds).records;
  if (records == 0) return true;
  if (copy.state().rewrites > 0) return false;  // equal counts would prove nothing
  const OffsetRange shared{std::max(bounds.begin, source.bounds().begin), bounds.end};
  return !shared.empty() && source.count(shared).records == records;
}

Offset start_of_last(StoredLog& log, std::int64_t records) {
  return rewind(log, records, {.filter = Filter({.tombstones = Tombstones::keep})}).offset;
}

bool has_same_content(const Record& one, const Record& other) {
  return one.timestamp == other.timestamp && one.key == other.key && one.value == other.value &&
         one.headers.encoded() == other.headers.encoded();
}

// Compares the records at the offsets of `range` where both logs have one, and returns how many
// those are. Either log may have lost others to compaction.
std::int64_t compare_records(const MirroredPartition& lane, StoredLog& copy, OffsetRange range) {
  range.begin = std::max({range.begin, copy.bounds().begin, lane.log->bounds().begin});
  if (range.empty()) return 0;
  const std::unique_ptr<RecordCursor> in_copy = copy.open(range.begin);
  const std::unique_ptr<RecordCursor> in_source = lane.log->open(range.begin);
  std::int64_t compared = 0;
  Records ours;
  while (in_source->position() < range.end) {
    throw_if_stopped();
    for (const Record& theirs : in_source->next(range.end)) {
      while (ours.empty() ? in_copy->position() < range.end : ours[0].offset < theirs.offset) {
        ours = ours.empty() ? in_copy->next(range.end) : ours.subspan(1);
      }
      if (ours.empty() || ours[0].offset != theirs.offset) continue;
      ++compared;
      if (has_same_content(ours[0], theirs)) continue;
      throw lane.cannot_follow(format(
          "the copy has another record at offset {}, so the source was made again or put back, or "
          "the copy was written to while it was promoted; start a new copy",
          theirs.offset));
    }
  }
  return compared;
}

// Compares the copy's last record, which shows most differences at once. Returns how many of its
// last records are worth comparing: a thousand, or fewer if they are large.
std::int64_t compare_last_record(const MirroredPartition& lane, StoredLog& copy, Offset end) {
  constexpr std::size_t most_records = 1000;
  constexpr std::size_t most_bytes = 256 * kib;
  const Offset last = start_of_last(copy, 1);
  const std::unique_ptr<RecordCursor> cursor = copy.open(last);
  const Records records = cursor->next(end);
  if (records.empty()) return 0;
  compare_records(lane, copy, {records[0].offset, records[0].offset + 1});
  return static_cast<std::int64_t>(std::min(most_bytes / (records[0].size() + 1), most_records));
}

}  // namespace

std::int64_t compare_with_source(const MirroredPartition& lane, StoredLog& copy,
                                 OffsetRange unverified) {
  return despite_retention(copy, [&] {
    const OffsetRange kept{std::max(unverified.begin, copy.bounds().begin), unverified.end};
    const std::int64_t recent = compare_last_record(lane, copy, unverified.end);
    compare_records(lane, copy, {start_of_last(copy, recent), unverified.begin});
    return kept.empty() ? 0 : copy.count(kept).records - compare_records(lane, copy, kept);
  });
}

void DeleteWatch::check(const MirroredPartition& lane, const PartitionPaths& copy, Offset end) {
  const auto* stored = dynamic_cast<const StoredLog*>(lane.log.get());
  if (stored == nullptr) return;  // Kafka keeps no account of the tombstones that it drops
  const PartitionState state = load_state(stored->place());
  if (state.dropped_tombstone < end || state.rewrites == cleared_) return;
  StoredLog source(stored->place(), ReadLevel::written, *lane.reporter);
  StoredLog copied(copy, ReadLevel::written, *lane.reporter);
  const bool missed = !despite_retention(copied, [&] { return source_has_all_of(copied, source); });
  if (missed && lane.gaps == Gaps::fail) {
    throw lane.cannot_follow(
        format("compaction has dropped tombstones up to offset {} and the copy ends at {}, so it "
               "may have missed a delete; start a new copy",
               state.dropped_tombstone, end) +
        hint(Hint::mirror_missed_delete));
  }
  if (missed) lane.reporter->warn(source.missed_delete_warning(end));
  // A merge is counted before it takes effect, so it may yet take records away.
  if (missed || !state.merge) cleared_ = state.rewrites;
}

}  // namespace bark
