#include "maintain/repair.hpp"

#include <algorithm>

#include "base/units.hpp"
#include "fs/folder.hpp"
#include "maintain/archive_owner.hpp"
#include "maintain/maintenance.hpp"
#include "maintain/repair_metadata.hpp"
#include "partition/layout.hpp"
#include "partition/locked_log_end.hpp"
#include "partition/quarantine.hpp"
#include "segment/summary.hpp"

namespace bark {
namespace {

std::string action_for(const BadSpan& span) {
  const std::string aside =
      format("move {} to quarantine/", format_count(span.bytes.end - span.bytes.begin, "byte"));
  if (span.offsets.empty()) return span.bytes.empty() ? "create it" : aside;
  return span.bytes.empty() ? "record the loss" : aside + ", and record the loss";
}

void report_segment(const PartitionPaths& paths, const ExpectedSegment& segment,
                    const SegmentCheck& check, const RepairOptions& options) {
  for (const BadSpan& span : check.damage) {
    options.tell({paths.id, log_path(segment.folder, segment.base), span.bytes.begin, span.offsets,
                  span.problem, action_for(span)});
  }
  if (!check.damage.empty() || check.is_perfect) return;
  options.tell({.partition = paths.id,
                .file = summary_path(segment.folder, segment.base),
                .problem = check.wrong_row ? "it does not match the segment" : "it is not whole",
                .action = "rebuild it"});
}

bool is_only_a_hole(const SegmentCheck& check) {
  return check.damage.size() == 1 &&
         check.damage[0].bytes.begin.value == check.file.value_or(FileStatus{}).size;
}

// An archived segment is blamed for a hole after it, which may be among the local ones.
bool is_local_hole(const SegmentCheck& check, const PartitionState& state) {
  return is_only_a_hole(check) && check.damage[0].offsets.begin >= state.local_start;
}

// Mends closed segments.
class SegmentRepairer {
 public:
  explicit SegmentRepairer(Maintenance& job) : job_(job) {}

  void repair(const ExpectedSegment& segment, const SegmentCheck& check) {
    const bool only_a_hole = is_only_a_hole(check);
    if (!check.damage.empty() && !only_a_hole) return rewrite(segment);
    const bool stays = segment.folder != job_.paths().folder && is_local_hole(check, job_.state());
    if (check.file && check.file->size > 0 && !stays) {
      if (check.wrong_row || only_a_hole) remove_path(summary_path(segment.folder, segment.base));
      repair_closed_summary(segment.folder, segment.base);
    }
    if (only_a_hole) fill_hole(check.damage[0].offsets, log_path(segment.folder, segment.base));
  }

 private:
  void rewrite(const ExpectedSegment& segment) {
    const File file(log_path(segment.folder, segment.base), Access::read);
    SegmentDraft draft({segment.folder, segment.base});
    std::vector<OffsetRange> lost;
    const auto keep = [&](BatchView batch, const Tally& tally) { draft.add(batch, tally); };
    const auto set_aside = [&](const BadSpan& span) {
      if (!span.bytes.empty()) quarantine_bytes(job_.paths(), file, span.bytes);
      draft.cover_until(span.offsets.end);
      lost.push_back(span.offsets);
    };
    salvage(file, {.offset = segment.base}, segment.end, {keep, set_aside});
    install(draft, file.status().modified, lost);
  }

  // The new file has its neighbour's permissions and time, so that it does not hold up retention.
  void fill_hole(OffsetRange hole, const Path& before) {
    const PartitionState& state = job_.state();
    const Path folder = hole.begin < state.local_start ? state.archive : job_.paths().folder;
    const Path neighbour = exists(before) ? before : log_path(folder, hole.end);
    SegmentDraft draft({folder, hole.begin}, neighbour);
    draft.cover_until(hole.end);
    install(draft, status_of(neighbour).value_or(FileStatus{}).modified, {hole});
  }

  void install(SegmentDraft& draft, Timestamp modified, const std::vector<OffsetRange>& lost) {
    job_.replace(draft, modified, [&](PartitionState& state) {
      for (const OffsetRange range : lost) state.add_lost(range);
    });
  }

  Maintenance& job_;
};

// Producers move on to a new segment, and so nothing is ever written to a file that is replaced.
ExpectedSegment close_for_repair(Maintenance& job, Offset base) {
  const Offset checkpoint = job.roll().segment;
  const std::vector<Offset> bases = list_segment_bases(job.paths().folder);
  const auto next = std::ranges::upper_bound(bases, base);
  return {job.paths().folder, base, {.offset = next == bases.end() ? checkpoint : *next}};
}

// With no job, it only tells.
void repair_segments(const PartitionPaths& paths, const PartitionState& state,
                     const RepairOptions& options, Maintenance* job) {
  const std::vector<ExpectedSegment> segments = find_layout(paths, state).segments;
  const std::string task = "checking " + paths.folder.name();
  const Path topic_archive = state.archive.parent();
  const auto may_repair = [&](const ExpectedSegment& segment, const SegmentCheck& check) {
    if (segment.folder == paths.folder || is_local_hole(check, state)) return true;
    return job != nullptr ? claim_archive(paths, topic_archive)
                          : may_write_archive(paths, topic_archive);
  };
  std::optional<Path> unrepaired;
  for (std::size_t index = 0; index < segments.size(); ++index) {
    ExpectedSegment segment = segments[index];
    SegmentCheck check = check_segment(segment, checking_threads());
    if (!check.is_perfect && !may_repair(segment, check)) {
      if (!unrepaired) unrepaired = log_path(segment.folder, segment.base);
    } else if (!check.is_perfect) {
      report_segment(paths, segment, check, options);
      if (job != nullptr && index + 1 == segments.size()) {
        segment = close_for_repair(*job, segment.base);
        check = check_segment(segment, checking_threads());
      }
      if (job != nullptr) SegmentRepairer(*job).repair(segment, check);
    }
    paths.reporter().progress(task, static_cast<std::int64_t>(index) + 1, std::ssize(segments));
  }
  if (!unrepaired) return;
  throw Error(ErrorKind::damaged,
              format("cannot repair {}: {}; ", *unrepaired,
                     describe_archive_owner(paths.folder.parent(), topic_archive)) +
                  how_to_take_archive(paths.topic, topic_archive));
}

}  // namespace

void repair_partition(const PartitionPaths& paths, const RepairOptions& options) {
  repair_lock_files(paths, options);
  std::optional<FileLock> lock;
  if (options.mode == RepairMode::mend) {
    lock = lock_partition(paths, paths.maintain_lock());
  }
  const PartitionState state = repair_state(paths, options);
  repair_checkpoint(paths, state, options);
  if (!lock) return repair_segments(paths, state, options, nullptr);
  Maintenance job(paths, std::move(*lock));
  job.recover_and_sync();
  repair_segments(paths, job.state(), options, &job);
}

}  // namespace bark
