#include "jobs/mirror_checks.hpp"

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

}  // namespace

void check_last_record(const MirrorLane& lane, StoredLog& copy) {
  const Rewound last = rewind(copy, 1, {.filter = Filter({.tombstones = Tombstones::keep})});
  if (last.records == 0) return;
  const std::unique_ptr<RecordCursor> in_copy = copy.open(last.offset);
  const Records ours = in_copy->next(copy.bounds().end);
  if (ours.empty() || !lane.log->bounds().contains(ours[0].offset)) return;
  const std::unique_ptr<RecordCursor> in_source = lane.log->open(ours[0].offset);
  for (const Record& theirs : in_source->next(ours[0].offset + 1)) {
    if (theirs.timestamp == ours[0].timestamp && theirs.key == ours[0].key &&
        theirs.value == ours[0].value) {
      return;
    }
    throw lane.cannot_follow(
        bark::format("the copy has another record at offset {}, so the source was made again or "
                     "put back, or the copy was written to while it was promoted; start a new copy",
                     theirs.offset));
  }
}

void DeleteWatch::check(const MirrorLane& lane, const PartitionPlace& copy, Offset end) {
  const auto* stored = dynamic_cast<const StoredLog*>(lane.log.get());
  if (stored == nullptr) return;  // Kafka keeps no account of the tombstones that it drops
  const PartitionState state = load_state(stored->place());
  if (state.dropped_tombstone < end || state.rewrites == cleared_) return;
  StoredLog source(stored->place(), ReadLevel::written, *lane.reporter);
  StoredLog copied(copy, ReadLevel::written, *lane.reporter);
  const bool missed = !source_has_all_of(copied, source);
  if (missed && lane.gaps == Gaps::fail) {
    throw lane.cannot_follow(bark::format(
        "compaction has dropped tombstones up to offset {} and the copy ends at {}, so it may have "
        "missed a delete; start a new copy, or go on with --skip-missing",
        state.dropped_tombstone, end));
  }
  if (missed) lane.reporter->warn(source.missed_delete_warning(end));
  // A merge is counted before it takes effect, so it may yet take records away.
  if (missed || !state.merge) cleared_ = state.rewrites;
}

}  // namespace bark
