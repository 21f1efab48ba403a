#include "maintain/retention.hpp"

#include "maintain/archive.hpp"

namespace bark {
namespace {

// The new start is durable before any file goes.
void move_start(Maintenance& job, Offset start) {
  if (start <= job.state().log_start) return;
  job.note_sequences({job.state().log_start, start});
  job.change_state([&](PartitionState& state) { state.log_start = start; });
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
  Offset start;
  for (const SegmentVerdict& verdict : verdicts) {
    if (verdict.fate == SegmentFate::drop) start = verdict.range.end;
  }
  move_start(job, start);
  tidy_archive(job);
  for (const SegmentVerdict& verdict : verdicts) {
    if (verdict.fate == SegmentFate::archive) archive_segment(job, verdict.range);
    done(verdict);
  }
  return active;
}

}  // namespace

void apply_retention(Maintenance& job, const RetentionPolicy& policy,
                     const std::function<void(const SegmentVerdict&)>& done) {
  use_archive(job, policy.archive_dir);
  tidy_archive(job);
  if (!load_head(job.place())) job.settle();
  std::optional<SegmentVerdict> active = apply_to_closed(job, policy, done);
  if (!active || active->fate == SegmentFate::keep) return;
  job.roll_if([&](const Head& head) { return head.segment == active->range.begin; });
  active->fate = SegmentFate::roll;
  done(*active);
  // Judged anew, since records may have come before it was closed.
  apply_to_closed(job, policy, done);
}

bool retain_after_roll(const PartitionPlace& place, Offset active, const RetentionLimits& limits,
                       Reporter& reporter) {
  const auto wanted_start = [&](const PartitionState& state) {
    if (has_archived_segments(state)) return state.log_start;
    return start_after_roll(place, state, active, limits);
  };
  if (const PartitionState state = load_state(place); wanted_start(state) <= state.log_start) {
    return true;
  }
  std::optional<Maintenance> job = Maintenance::try_begin(place, reporter);
  if (job) move_start(*job, wanted_start(job->state()));
  return job.has_value();
}

void trim_partition(Maintenance& job, Offset start) {
  require_archive(job);
  const bool cuts_active = !load_head(job.place()) || start > job.closed_end();
  move_start(job, cuts_active ? std::min(start, job.settle().written.end.offset) : start);
  if (cuts_active) {
    // If nothing of the active segment is to stay, closing it lets its file go too.
    job.roll_if([&](const Head& head) { return head.written.end.offset <= start; });
    job.remove_passed_segments();
  }
  tidy_archive(job);
}

}  // namespace bark
