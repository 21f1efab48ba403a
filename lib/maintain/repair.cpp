#include "maintain/repair.hpp"

#include <algorithm>

#include "base/units.hpp"
#include "fs/folder.hpp"
#include "maintain/archive_owner.hpp"
#include "maintain/maintenance.hpp"
#include "maintain/repair_metadata.hpp"
#include "partition/layout.hpp"
#include "partition/locked_head.hpp"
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

void tell_of_segment(const PartitionPaths& place, const ExpectedSegment& segment,
                     const SegmentCheck& check, const RepairOptions& options) {
  for (const BadSpan& span : check.damage) {
    options.tell({place.id, log_path(segment.folder, segment.base), span.bytes.begin, span.offsets,
                  span.problem, action_for(span)});
  }
  if (!check.damage.empty() || check.is_perfect) return;
  options.tell({.partition = place.id,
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
class SegmentMender {
 public:
  explicit SegmentMender(Maintenance& job) : job_(job) {}

  void mend(const ExpectedSegment& segment, const SegmentCheck& check) {
    const bool only_a_hole = is_only_a_hole(check);
    if (!check.damage.empty() && !only_a_hole) return rewrite(segment);
    const bool stays = segment.folder != job_.place().folder && is_local_hole(check, job_.state());
    if (check.file && check.file->size > 0 && !stays) {
      if (check.wrong_row || only_a_hole) remove_path(summary_path(segment.folder, segment.base));
      mend_closed_summary(segment.folder, segment.base);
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
      if (!span.bytes.empty()) quarantine_bytes(job_.place(), file, span.bytes);
      draft.cover_until(span.offsets.end);
      lost.push_back(span.offsets);
    };
    salvage(file, {.offset = segment.base}, segment.end, {keep, set_aside});
    install(draft, file.status().modified, lost);
  }

  // The new file has its neighbour's permissions and time, so that it does not hold up retention.
  void fill_hole(OffsetRange hole, const Path& before) {
    const PartitionState& state = job_.state();
    const Path folder = hole.begin < state.local_start ? state.archive : job_.place().folder;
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
  const Offset head = job.roll().segment;
  const std::vector<Offset> bases = list_segment_bases(job.place().folder);
  const auto next = std::ranges::upper_bound(bases, base);
  return {job.place().folder, base, {.offset = next == bases.end() ? head : *next}};
}

// With no job, it only tells.
void mend_segments(const PartitionPaths& place, const PartitionState& state,
                   const RepairOptions& options, Maintenance* job, Reporter& reporter) {
  const std::vector<ExpectedSegment> segments = find_layout(place, state).segments;
  const std::string task = "checking " + place.folder.name();
  const Path topic_archive = state.archive.parent();
  const auto may_mend = [&](const ExpectedSegment& segment, const SegmentCheck& check) {
    if (segment.folder == place.folder || is_local_hole(check, state)) return true;
    return job != nullptr ? claim_archive(place, topic_archive)
                          : may_write_archive(place, topic_archive);
  };
  std::optional<Path> unmended;
  for (std::size_t index = 0; index < segments.size(); ++index) {
    ExpectedSegment segment = segments[index];
    SegmentCheck check = check_segment(segment, checking_threads());
    if (!check.is_perfect && !may_mend(segment, check)) {
      if (!unmended) unmended = log_path(segment.folder, segment.base);
    } else if (!check.is_perfect) {
      tell_of_segment(place, segment, check, options);
      if (job != nullptr && index + 1 == segments.size()) {
        segment = close_for_repair(*job, segment.base);
        check = check_segment(segment, checking_threads());
      }
      if (job != nullptr) SegmentMender(*job).mend(segment, check);
    }
    reporter.progress(task, static_cast<std::int64_t>(index) + 1, std::ssize(segments));
  }
  if (!unmended) return;
  throw Error(ErrorKind::damaged,
              format("cannot repair {}: {}; ", *unmended,
                     describe_archive_owner(place.folder.parent(), topic_archive)) +
                  how_to_take_archive(place.topic, topic_archive));
}

}  // namespace

void repair_partition(const PartitionPaths& place, const RepairOptions& options,
                      Reporter& reporter) {
  mend_lock_files(place, options);
  std::optional<FileLock> lock;
  if (options.mode == RepairMode::mend) {
    lock = lock_partition(place, place.maintain_lock(), options.lock_timeout);
  }
  const PartitionState state = mend_state(place, options);
  mend_head(place, state, options);
  if (!lock) return mend_segments(place, state, options, nullptr, reporter);
  Maintenance job(place, std::move(*lock), options.lock_timeout, reporter);
  job.settle();
  mend_segments(place, job.state(), options, &job, reporter);
}

}  // namespace bark
