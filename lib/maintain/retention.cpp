#include "maintain/retention.hpp"

#include <algorithm>

#include "maintain/archive.hpp"

namespace bark {
namespace {

// The new start is durable before any file goes.
void move_start(Maintenance& job, Offset start) {
  const PartitionState& state = job.state();
  if (start <= state.log_start) return;
  // The original of a copied log may have dropped all that the copy had in the archive.
  const bool archive_is_empty =
      has_archived_segments(state) && first_in_archive(state) == state.local_start;
  job.save_log_start(start,
                     list_live_segments(job.place(), state,
                                        archive_is_empty ? state.local_start : state.log_start));
  job.remove_passed_segments();
}

// Returns the verdict on the active segment, if it has one.
std::optional<SegmentVerdict> apply_to_closed(
    Maintenance& job, const RetentionPolicy& policy,
    const std::function<void(const SegmentVerdict&)>& done) {
  std::vector<SegmentVerdict> verdicts = judge_segments(job.place(), policy);
  std::optional<SegmentVerdict> active;
  if (!verdicts.empty() && verdicts.back().is_active) active = verdicts.back();
  std::erase_if(verdicts, [](const SegmentVerdict& verdict) {
    return verdict.is_active || verdict.fate == SegmentFate::keep;
  });
  if (verdicts.empty()) return active;
  if (job.closed_end() < verdicts.back().range.end) job.settle();  // finishes a writer's roll
  const auto archived = std::ranges::find(verdicts, SegmentFate::archive, &SegmentVerdict::fate);
  const std::span<const SegmentVerdict> dropped(verdicts.begin(), archived);
  if (!dropped.empty()) move_start(job, dropped.back().range.end);
  tidy_archive(job);
  for (const SegmentVerdict& verdict : dropped) done(verdict);
  std::vector<OffsetRange> ranges;
  for (const SegmentVerdict& verdict : std::span(archived, verdicts.end())) {
    ranges.push_back(verdict.range);
  }
  archive_segments(job, ranges, [&](std::size_t index) { done(verdicts[dropped.size() + index]); });
  return active;
}

}  // namespace

void apply_retention(Maintenance& job, const RetentionPolicy& policy,
                     const std::function<void(const SegmentVerdict&)>& done) {
  use_archive(job, policy.archive_dir);
  tidy_archive(job);
  if (job.awaits_roll() || !load_head(job.place())) job.settle();
  std::optional<SegmentVerdict> active = apply_to_closed(job, policy, done);
  if (!active || active->fate == SegmentFate::keep) return;
  job.roll_if([&](const EndCheckpoint& head) { return head.segment == active->range.begin; });
  job.remove_passed_segments();  // all of its records may have been trimmed
  active->fate = SegmentFate::roll;
  done(*active);
  // Judged anew, since records may have come before it was closed.
  apply_to_closed(job, policy, done);
}

void trim_partition(Maintenance& job, Offset start) {
  if (!archive_is_mounted(job.state())) require_archive(job.place(), job.state());
  const bool cuts_active = job.awaits_roll() || !load_head(job.place()) || start > job.closed_end();
  move_start(job, cuts_active ? std::min(start, job.settle().written.end.offset) : start);
  if (cuts_active) {
    // If nothing of the active segment is to stay, closing it lets its file go too.
    job.roll_if([&](const EndCheckpoint& head) { return head.written.end.offset <= start; });
    job.remove_passed_segments();
  }
  tidy_archive(job);
}

}  // namespace bark
