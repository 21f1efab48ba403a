#include "maintain/clean_note.hpp"

#include "base/wire.hpp"
#include "codec/crc32c.hpp"
#include "codec/frame.hpp"
#include "fs/folder.hpp"

namespace bark {
namespace {

constexpr FrameKind clean_note_kind{"CLEN", 1};

struct CleanNote {
  OffsetRange bounds;
  std::int64_t rewrites = 0;
  std::uint32_t checksum = 0;
  Timestamp next_horizon;
};

template <class Wire, class Note>
void wire_clean_note(Wire& wire, Note& note) {
  wire(note.bounds.begin, note.bounds.end, note.rewrites, note.checksum, note.next_horizon);
}

Path clean_note_path(const PartitionPaths& place) {
  return metadata_folder(place.folder) / "compacted";
}

std::optional<CleanNote> load_clean_note(const PartitionPaths& place) {
  const std::optional<File> file = File::open_if_readable(clean_note_path(place));
  const std::string bytes = file ? file->read_at({}, kib) : "";
  WireReader wire(open_frame(clean_note_kind, bytes).value_or(""));
  CleanNote note;
  wire_clean_note(wire, note);
  return wire.ok() ? std::optional(note) : std::nullopt;
}

struct LogOutline {
  std::vector<PlannedSegment> segments;
  std::uint32_t checksum = 0;
  Timestamp newest = Timestamp::min();  // as for the lag, no record is younger than its file
};

LogOutline outline_of(StoredLog& log) {
  LogOutline outline{.checksum = crc32c(log.place().topic_id)};
  log.for_each_segment(log.bounds(), [&](const Segment& segment, OffsetRange part) {
    const SegmentPoint& end = segment.end();
    outline.segments.push_back({.range = {segment.base(), part.end},
                                .bytes = end.position.value,
                                .times = end.tally.times,
                                .records = end.tally.records,
                                .kept = end.tally.records,
                                .batches = 1});
    WireWriter wire;
    wire(segment.base(), segment.status().modified);
    wire_point(wire, end);
    outline.checksum = crc32c(wire.bytes(), outline.checksum);
    outline.newest =
        std::max(outline.newest, std::min(end.tally.times.greatest, segment.status().modified));
  });
  return outline;
}

}  // namespace

void save_clean_note(const Maintenance& job, const CompactionPlan& survey) {
  StoredLog log(job.place(), ReadLevel::written, job.reporter());
  if (survey.segments.empty() || log.bounds().end != survey.limit) return;
  const CleanNote note{log.bounds(), log.rewrites(), outline_of(log).checksum, survey.next_horizon};
  WireWriter wire;
  wire_clean_note(wire, note);
  try {
    replace_file(clean_note_path(job.place()), make_frame(clean_note_kind, wire.bytes()));
  } catch (const Error& error) {
    if (!error.is_disk_full()) throw;
  }
}

std::optional<CompactionPlan> survey_from_clean_note(StoredLog& log,
                                                     const CompactionOptions& options) {
  const std::optional<CleanNote> note = load_clean_note(log.place());
  if (!note || note->bounds != log.bounds() || note->rewrites != log.rewrites())
    return std::nullopt;
  const bool has_tombstones = note->next_horizon != Timestamp::max();
  if (note->next_horizon <= options.now ||
      (has_tombstones && options.fresh_tombstones == TombstoneFate::goes)) {
    return std::nullopt;
  }
  LogOutline outline = outline_of(log);
  const bool may_be_young =
      options.lag.count() > 0 && outline.newest > options.now - options.lag.count();
  if (outline.checksum != note->checksum || may_be_young) return std::nullopt;
  return CompactionPlan{.segments = std::move(outline.segments),
                        .limit = note->bounds.end,
                        .next_horizon = note->next_horizon};
}

}  // namespace bark
