#include "maintain/retention_plan.hpp"

#include <algorithm>
#include <span>

#include "base/units.hpp"
#include "maintain/archive.hpp"
#include "maintain/archive_owner.hpp"
#include "maintain/segment_age.hpp"
#include "partition/segment_chain.hpp"

namespace bark {
namespace {

// Formats an age with about two units, as in 3d4h.
std::string rough_age(std::int64_t milliseconds) {
  using namespace std::chrono_literals;
  const Duration age(std::max<std::int64_t>(milliseconds, 0));
  const Duration unit = age >= 24h ? 1h : age >= 1h ? 1min : age >= 1s ? 1s : 1ms;
  return format_duration(age - age % unit);
}

// Checks segments against one pair of limits, oldest first. Once one is kept, so are all later
// ones.
class LimitCheck {
 public:
  LimitCheck(const RetentionLimits& limits, std::string_view setting, Timestamp now)
      : limits_(limits), setting_(setting), now_(now) {}

  // `later_bytes` is the size of all the segments after it.
  bool is_past(const SegmentTimes& times, std::int64_t later_bytes) {
    if (std::exchange(older_is_kept_, true)) {
      reason_ = limits_.is_unlimited() ? reason_ : "an older segment stays";
      return false;
    }
    reason_.clear();
    older_is_kept_ = !is_too_old(times) && !is_surplus(later_bytes);
    if (limits_.is_unlimited()) reason_ = format("{0}.ms and {0}.bytes set no limit", setting_);
    return !older_is_kept_;
  }

  [[nodiscard]] const std::string& reason() const { return reason_; }

 private:
  bool is_too_old(const SegmentTimes& times) {
    if (!limits_.age) return false;
    const Timestamp time = times.for_limit(now_ - limits_.age->count());
    const bool past = now_ - time >= limits_.age->count();
    reason_ = format("{} old, {} {}.ms of {}", rough_age(now_ - time), past ? "past" : "within",
                     setting_, format_duration(*limits_.age));
    return past;
  }

  bool is_surplus(std::int64_t later_bytes) {
    if (!limits_.bytes) return false;
    const bool past = later_bytes >= *limits_.bytes;
    reason_ = format("{}newer segments hold {}, {} {}.bytes of {}",
                     past || reason_.empty() ? "" : reason_ + "; ", format_size(later_bytes),
                     past ? "enough for" : "short of", setting_, format_size(*limits_.bytes));
    return past;
  }

  RetentionLimits limits_;
  std::string_view setting_;
  Timestamp now_;
  bool older_is_kept_ = false;
  std::string reason_;
};

struct DatedSegment {
  RetentionDecision decision;
  SegmentTimes times;
};

// Returns nullopt if maintenance removed a segment meanwhile.
std::optional<std::vector<DatedSegment>> date_segments(const PartitionPaths& paths,
                                                       const PartitionState& state,
                                                       const LogEnd& log_end) {
  std::vector<DatedSegment> segments;
  SegmentDater dater(paths, state);
  for (const SegmentName& name : list_live_segments(paths, state)) {
    if (name.base >= log_end.head.segment) break;
    const std::optional<Segment> segment = Segment::open(name);
    if (!segment) return std::nullopt;
    if (!segments.empty()) segments.back().decision.range.end = name.base;
    segments.push_back(
        {RetentionDecision{{name.base, log_end.head.segment}, segment->status().size},
         dater.of_closed(*segment)});
  }
  const SegmentPoint& end = log_end.head.written.end;
  if (end.position.value > 0) {
    segments.push_back(
        {RetentionDecision{{log_end.head.segment, end.offset}, end.position.value, true},
         dater.of_active(log_end)});
  }
  return segments;
}

// Returns the reason to close the active segment, if there is one.
std::optional<std::string> reason_to_roll(const Context& context, const LogEnd& log_end,
                                          const RetentionPolicy& policy) {
  const std::int64_t open_for = policy.now - log_end.head.segment_started;
  if (open_for >= policy.segment_age.count()) {
    return format("active for {}, past segment.ms of {}", rough_age(open_for),
                  format_duration(policy.segment_age));
  }
  if (is_in_future(context, std::max(log_end.head.segment_started, log_end.file.modified))) {
    return "written while the clock was ahead";
  }
  return std::nullopt;
}

std::vector<RetentionDecision> decide_all(const std::vector<DatedSegment>& segments,
                                          const PartitionState& state,
                                          const RetentionPolicy& policy) {
  std::int64_t later_bytes = 0;
  for (const DatedSegment& segment : segments) later_bytes += segment.decision.bytes;
  LimitCheck total(policy.total, "retention", policy.now);
  LimitCheck local(policy.local.value_or(RetentionLimits{}), "local.retention", policy.now);
  std::vector<RetentionDecision> decisions;
  decisions.reserve(segments.size());
  for (const DatedSegment& segment : segments) {
    RetentionDecision& decision = decisions.emplace_back(segment.decision);
    const auto decide = [&](RetentionAction action, std::string reason) {
      decision.action = action;
      decision.reason = std::move(reason);
    };
    later_bytes -= decision.bytes;
    if (decision.range.end <= state.log_start) {
      decide(RetentionAction::drop, "all of its records were trimmed");
    } else if (total.is_past(segment.times, later_bytes)) {
      decide(RetentionAction::drop, total.reason());
    } else if (decision.range.begin < state.local_start) {
      decide(RetentionAction::keep, "in the archive; " + total.reason());
    } else if (policy.archive_dir.empty()) {
      decide(RetentionAction::keep, total.reason());
    } else if (policy.local) {
      const bool past = local.is_past(segment.times, later_bytes);
      decide(past ? RetentionAction::archive : RetentionAction::keep, local.reason());
    } else if (decision.is_active) {
      decide(RetentionAction::keep, "it is the active segment");
    } else {
      decide(RetentionAction::archive, "closed, and no local.retention setting keeps it here");
    }
  }
  return decisions;
}

}  // namespace

std::vector<RetentionDecision> plan_retention(const PartitionPaths& paths,
                                              const RetentionPolicy& policy) {
  for (int attempt = 0; attempt < 10; ++attempt) {
    const PartitionState state = load_state(paths);
    const LogEnd log_end = find_tail(paths);
    if (log_end.damage) throw Error(*log_end.damage);
    const auto segments = date_segments(paths, state, log_end);
    if (!segments) continue;
    std::vector<RetentionDecision> decisions = decide_all(*segments, state, policy);
    const auto to_archive =
        std::ranges::find(decisions, RetentionAction::archive, &RetentionDecision::action);
    if (to_archive != decisions.end() &&
        !may_write_archive(paths, archive_of_topic(policy.archive_dir, paths.topic_id))) {
      for (RetentionDecision& decision : std::span(to_archive, decisions.end())) {
        if (decision.action != RetentionAction::archive) continue;
        decision.action = RetentionAction::keep;
        decision.reason = "this log does not own the archive";
      }
    }
    // A writer must be able to read an open transaction even if the archive is not mounted.
    for (RetentionDecision& decision : decisions) {
      if (decision.action != RetentionAction::archive) continue;
      if (decision.range.end <= log_end.head.first_open()) continue;
      decision.action = RetentionAction::keep;
      decision.reason = "a transaction is still open";
    }
    const bool keeps_active = !decisions.empty() && decisions.back().is_active &&
                              decisions.back().action == RetentionAction::keep;
    if (auto reason =
            keeps_active ? reason_to_roll(paths.context(), log_end, policy) : std::nullopt) {
      decisions.back().action = RetentionAction::roll;
      decisions.back().reason = std::move(*reason);
    }
    return decisions;
  }
  fail(ErrorKind::busy, "the segments of {} keep vanishing; try again when maintenance is over",
       paths.folder);
}

}  // namespace bark
