#include "maintain/clean_marker.hpp"

#include "base/wire.hpp"
#include "codec/crc32c.hpp"
#include "codec/frame.hpp"
#include "fs/folder.hpp"

namespace bark {
namespace {

constexpr FrameKind clean_marker_kind{"CLEN", 1};

struct CleanMarker {
  OffsetRange bounds;
  std::int64_t rewrites = 0;
  std::uint32_t checksum = 0;
  Timestamp next_horizon;
};

template <class Wire, class Marker>
void wire_clean_marker(Wire& wire, Marker& marker) {
  wire(marker.bounds.begin, marker.bounds.end, marker.rewrites, marker.checksum,
       marker.next_horizon);
}

Path clean_marker_path(const PartitionPaths& paths) {
  return metadata_folder(paths.folder) / "compacted";
}

std::optional<CleanMarker> load_clean_marker(const PartitionPaths& paths) {
  const std::optional<File> file = File::open_if_readable(clean_marker_path(paths));
  const std::string bytes = file ? file->read_at({}, kib) : "";
  WireReader wire(open_frame(clean_marker_kind, bytes).value_or(""));
  CleanMarker marker;
  wire_clean_marker(wire, marker);
  return wire.ok() ? std::optional(marker) : std::nullopt;
}

struct LogOutline {
  std::vector<PlannedSegment> segments;
  std::uint32_t checksum = 0;
  Timestamp newest = Timestamp::min();  // a record counts as no newer than its file
};

LogOutline outline_of(StoredLog& log) {
  LogOutline outline{.checksum = crc32c(log.paths().topic_id)};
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

void save_clean_marker(const Maintenance& job, const CompactionPlan& plan) {
  StoredLog log(job.paths(), ReadLevel::written, ReadUpTo::log_end);
  if (plan.segments.empty() || log.bounds().end != plan.limit) return;
  const CleanMarker marker{log.bounds(), log.rewrites(), outline_of(log).checksum,
                           plan.next_horizon};
  WireWriter wire;
  wire_clean_marker(wire, marker);
  try {
    replace_file(clean_marker_path(job.paths()), make_frame(clean_marker_kind, wire.bytes()));
  } catch (const Error& error) {
    if (!error.is_disk_full()) throw;
  }
}

std::optional<CompactionPlan> plan_from_clean_marker(StoredLog& log,
                                                     const CompactionOptions& options) {
  const std::optional<CleanMarker> marker = load_clean_marker(log.paths());
  if (!marker || marker->bounds != log.bounds() || marker->rewrites != log.rewrites())
    return std::nullopt;
  const bool has_tombstones = marker->next_horizon != Timestamp::max();
  if (marker->next_horizon <= options.now ||
      (has_tombstones && options.fresh_tombstones == TombstoneFate::goes)) {
    return std::nullopt;
  }
  LogOutline outline = outline_of(log);
  const bool may_be_young =
      options.lag.count() > 0 && outline.newest > options.now - options.lag.count();
  if (outline.checksum != marker->checksum || may_be_young) return std::nullopt;
  return CompactionPlan{.segments = std::move(outline.segments),
                        .limit = marker->bounds.end,
                        .next_horizon = marker->next_horizon};
}

}  // namespace bark
