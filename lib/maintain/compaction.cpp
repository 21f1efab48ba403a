#include "maintain/compaction.hpp"

#include "maintain/clean_note.hpp"
#include "maintain/compaction_plan.hpp"
#include "maintain/rewrite.hpp"

namespace bark {
namespace {

using RewriteRuns = std::vector<std::span<const PlannedSegment>>;

void refuse_if_archived(const StoredLog& log) {
  if (!has_archived_segments(log.state())) return;
  fail(ErrorKind::failure,
       "cannot compact {}: its offsets below {} are in the archive {}; a topic is archived or "
       "compacted, not both",
       log.describe(), log.state().local_start, log.state().archive);
}

// Without the active segment, unless that is worth closing.
std::span<const PlannedSegment> segments_to_plan(const CompactionPlan& survey, Offset active) {
  const std::span<const PlannedSegment> all = survey.segments;
  const bool stays_open = !all.empty() && all.back().range.begin == active && !all.back().changes();
  return all.first(all.size() - (stays_open ? 1 : 0));
}

// Producers may have added to the segment since it was surveyed.
void close_surveyed_segment(Maintenance& job, PlannedSegment& surveyed) {
  const Offset base = surveyed.range.begin;
  job.roll_if([&](const EndCheckpoint& head) { return head.segment == base; });
  const Segment segment = job.open_segment({job.place().folder, base});
  const std::int64_t added = segment.end().tally.records - surveyed.records - surveyed.trimmed;
  surveyed.range.end = segment.end().offset;
  surveyed.bytes = segment.end().position.value;
  surveyed.records += added;
  surveyed.kept += added;
}

CompactionResult result_of(const CompactionPlan& survey, const RewriteRuns& runs) {
  CompactionResult result{.removed_deletes = survey.survivors.deletes.size(),
                          .segments = std::ssize(survey.segments),
                          .segments_after = std::ssize(survey.segments),
                          .passes = survey.survivors.passes};
  for (const PlannedSegment& segment : survey.segments) {
    result.records += segment.records;
    result.removed += segment.records - segment.kept;
    result.young += segment.young;
    result.bytes += segment.bytes;
  }
  for (const std::span<const PlannedSegment> run : runs) {
    result.segments_after -= std::ssize(run) - 1;
    for (const PlannedSegment& each : run) {
      result.rewritten.push_back({each.range.begin, each.bytes, each.records,
                                  each.records - each.kept, run.front().range.begin});
    }
  }
  return result;
}

// The result, if the last compaction's note shows that there is nothing to do.
std::optional<CompactionResult> result_if_clean(StoredLog& log, const CompactionOptions& options) {
  const std::optional<CompactionPlan> survey = survey_from_clean_note(log, options);
  // The settings may have changed so that segments can be merged.
  if (!survey ||
      !plan_rewrites(segments_to_plan(*survey, log.tail().head.segment), options).empty()) {
    return std::nullopt;
  }
  return result_of(*survey, {});
}

// Oldest first, so that a tombstone never goes before the records that it deletes.
CompactionResult compact_log(Maintenance& job, StoredLog& log, const CompactionOptions& options) {
  if (std::optional<CompactionResult> clean = result_if_clean(log, options)) {
    clean->bytes_after = clean->bytes;
    return *clean;
  }
  CompactionPlan survey = survey_for_compaction(log, options, job.reporter(),
                                                [&](BatchView batch) { job.note_sequence(batch); });
  const Offset active = log.tail().head.segment;
  const std::span<const PlannedSegment> planned = segments_to_plan(survey, active);
  if (!planned.empty() && planned.back().range.begin == active) {
    close_surveyed_segment(job, survey.segments.back());
  } else if (log.tail().head.synced.end.offset < log.tail().end()) {
    job.settle();  // no record may give way to one that a power cut can still take
  }
  const RewriteRuns runs = plan_rewrites(planned, options);
  CompactionResult result = result_of(survey, runs);
  std::int64_t bytes = result.bytes;
  const KeepFilter sieve{survey.survivors.kept, KeepFilter::Listed::kept, survey.limit,
                         options.now + options.delete_retention.count()};
  for (const std::span<const PlannedSegment> run : runs) {
    const OffsetRange range{run.front().range.begin, run.back().range.end};
    Rewrite rewrite(job, range.begin, sieve, format("rewriting {}", log.describe()));
    for (const PlannedSegment& member : run) {
      rewrite.add(member.range);
      bytes -= member.bytes;
    }
    bytes += rewrite.commit(survey.survivors.deletes.last_in(range));
  }
  result.bytes_after = bytes;
  save_clean_note(job, survey);
  return result;
}

}  // namespace

CompactionResult compact_partition(Maintenance& job, const CompactionOptions& options) {
  StoredLog log = job.settled_log();
  refuse_if_archived(log);
  try {
    return compact_log(job, log, options);
  } catch (const Error& error) {
    throw job.place().with_remedy(error);
  }
}

CompactionResult preview_compaction(const PartitionPaths& place, const CompactionOptions& options,
                                    Reporter& reporter) {
  StoredLog log(place, ReadLevel::written, reporter);
  refuse_if_archived(log);
  if (std::optional<CompactionResult> clean = result_if_clean(log, options)) return *clean;
  const CompactionPlan survey = survey_for_compaction(log, options, reporter, [](BatchView) {});
  return result_of(survey,
                   plan_rewrites(segments_to_plan(survey, log.tail().head.segment), options));
}

}  // namespace bark
