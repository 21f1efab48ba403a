#include "maintain/erasure.hpp"

#include "fs/folder.hpp"
#include "maintain/archive.hpp"
#include "maintain/rewrite.hpp"

namespace bark {
namespace {

struct Matches {
  OffsetSet offsets;
  Offset last_delete{-1};
};

Matches find_matches(const Segment& segment, const ErasureTest& test) {
  const std::string task = format("searching {}", segment.file().path());
  const OffsetRange range{segment.base(), segment.end().offset};
  Reporter& reporter = segment.file().path().context().reporter;
  Matches matches;
  SegmentReader reader(segment, range.end);
  while (const std::optional<BatchView> batch = reader.next_batch()) {
    reporter.progress(task, batch->end_offset() - range.begin, range.end - range.begin);
    if (batch->is_control() || !test.may_match(reader.uncompressed_bytes())) continue;
    reader.for_each_record([&](const Record& record) {
      if (!test.matches(record)) return;
      matches.offsets.insert(record.offset);
      if (is_delete(record)) matches.last_delete = record.offset;
    });
  }
  return matches;
}

void add_all(const OffsetSet& from, OffsetSet& to) {
  for (Offset at = from.first_from({}); at != Offset::max(); at = from.first_from(at + 1)) {
    if (!to.contains(at)) to.insert(at);
  }
}

// Visits whole segments, including the trimmed records below the log's start.
void for_each_local_segment(const StoredLog& log,
                            const std::function<void(const Segment&)>& visit) {
  const ActiveExtent extent = log.log_end().extent();
  const Offset active = log.log_end().head.segment;
  for (const SegmentName& name :
       list_live_segments(log.paths(), log.state(), log.state().local_start)) {
    if (name.base > active) break;
    const auto segment = Segment::open(name, name.base == active ? &extent : nullptr);
    if (segment) visit(*segment);
  }
}

bool may_hold_a_match(const SegmentName& name, const ErasureTest& test) {
  try {
    const std::optional<Segment> segment = Segment::open(name);
    return segment && find_matches(*segment, test).offsets.size() > 0;
  } catch (const Error& error) {
    if (test.warns) name.folder.context().reporter.warn(error.message());
    return true;
  }
}

std::vector<Path> find_unerased_files(const PartitionPaths& paths, const PartitionState& state,
                                      const ErasureTest& test) {
  std::vector<Path> unerased_files;
  // Quarantined bytes cannot be decoded, so any of these files may hold a match.
  for (const std::string& name : list_folder(paths.quarantine())) {
    unerased_files.push_back(paths.quarantine() / name);
  }
  if (state.archive.empty()) return unerased_files;
  for (const std::string& name : open_store(archive_quarantine(state))->list()) {
    unerased_files.push_back(archive_quarantine(state) / name);
  }
  const std::vector<Offset> bases = list_segment_bases(state.archive);
  if (!open_store(state.archive.parent())->exists() ||
      (has_archived_segments(state) && bases.empty())) {
    if (test.warns)
      paths.reporter().warn(format("cannot search the archive {}; is it mounted?", state.archive));
    unerased_files.push_back(state.archive);
  }
  for (const Offset base : bases) {
    if (may_hold_a_match({state.archive, base}, test)) {
      unerased_files.push_back(log_path(state.archive, base));
    }
  }
  return unerased_files;
}

void erase_in_segment(Maintenance& job, const StoredLog& log, const Segment& segment,
                      const ErasureTest& test, OffsetSet& erased) {
  const Matches matches = find_matches(segment, test);
  if (matches.offsets.size() == 0) return;
  if (segment.is_active()) {
    job.close_segment(segment.base());
    // Search the segment again, since it may have grown before it was closed.
    return erase_in_segment(job, log, job.open_segment(segment.base()), test, erased);
  }
  const KeepFilter filter{matches.offsets, KeepFilter::Listed::dropped};
  Rewrite rewrite(job, log, segment.base(), filter, format("rewriting {}", segment.file().path()));
  rewrite.add({segment.base(), segment.end().offset});
  rewrite.commit(matches.last_delete);
  add_all(matches.offsets, erased);
}

}  // namespace

void erase_records(Maintenance& job, const ErasureTest& test, Erasure& result) {
  const StoredLog log = job.open_synced_log();
  try {
    // Go oldest first, so that a tombstone outlasts the records that it deletes.
    for_each_local_segment(log, [&](const Segment& segment) {
      erase_in_segment(job, log, segment, test, result.erased);
    });
  } catch (const Error& error) {
    throw job.paths().with_remedy(error);
  }
  prune_archive(job);
  result.unerased_files = find_unerased_files(job.paths(), job.state(), test);
}

void preview_erasure(const PartitionPaths& paths, const ErasureTest& test, Erasure& result) {
  const StoredLog log(paths, ReadLevel::written);
  if (log.log_end().damage) throw Error(*log.log_end().damage);
  for_each_local_segment(log, [&](const Segment& segment) {
    add_all(find_matches(segment, test).offsets, result.erased);
  });
  result.unerased_files = find_unerased_files(paths, log.state(), test);
}

}  // namespace bark
