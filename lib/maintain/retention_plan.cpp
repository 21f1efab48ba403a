#include "maintain/retention_plan.hpp"

#include <algorithm>

#include "base/units.hpp"
#include "maintain/archive.hpp"
#include "maintain/archive_owner.hpp"
#include "maintain/segment_age.hpp"
#include "partition/segment_chain.hpp"

namespace bark {
namespace {

// To two units or so, as in 3d4h.
std::string rough_age(std::int64_t milliseconds) {
  using namespace std::chrono_literals;
  const Duration age(std::max<std::int64_t>(milliseconds, 0));
  const Duration unit = age >= 24h ? 1h : age >= 1h ? 1min : age >= 1s ? 1s : 1ms;
  return format_duration(age - age % unit);
}

// Holds segments to one pair of limits, oldest first. The first that stays shields all after it.
class LimitJudge {
 public:
  LimitJudge(const RetentionLimits& limits, std::string_view setting, Timestamp now)
      : limits_(limits), setting_(setting), now_(now) {}

  // `later_bytes` is the size of all the segments after it.
  bool is_past(const SegmentTimes& times, std::int64_t later_bytes) {
    if (std::exchange(shielded_, true)) {
      reason_ = limits_.is_unlimited() ? reason_ : "an older segment stays";
      return false;
    }
    reason_.clear();
    shielded_ = !is_too_old(times) && !is_surplus(later_bytes);
    if (limits_.is_unlimited()) reason_ = format("{0}.ms and {0}.bytes set no limit", setting_);
    return !shielded_;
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
  bool shielded_ = false;
  std::string reason_;
};

struct DatedSegment {
  SegmentVerdict verdict;
  SegmentTimes times;
};

// Nothing if maintenance removed one meanwhile.
std::optional<std::vector<DatedSegment>> date_segments(const PartitionPaths& place,
                                                       const PartitionState& state,
                                                       const LogEnd& tail) {
  std::vector<DatedSegment> segments;
  SegmentDater dater(place, state);
  for (const SegmentName& name : list_live_segments(place, state)) {
    if (name.base >= tail.head.segment) break;
    const std::optional<Segment> segment = Segment::open(name.folder, name.base);
    if (!segment) return std::nullopt;
    if (!segments.empty()) segments.back().verdict.range.end = name.base;
    segments.push_back({SegmentVerdict{{name.base, tail.head.segment}, segment->status().size},
                        dater.of_closed(*segment)});
  }
  const SegmentPoint& end = tail.head.written.end;
  if (end.position.value > 0) {
    segments.push_back({SegmentVerdict{{tail.head.segment, end.offset}, end.position.value, true},
                        dater.of_active(tail)});
  }
  return segments;
}

// Why the active segment is to be closed, if it is.
std::optional<std::string> reason_to_roll(const LogEnd& tail, const RetentionPolicy& policy) {
  const std::int64_t open_for = policy.now - tail.head.segment_started;
  if (open_for >= policy.segment_age.count()) {
    return format("active for {}, past segment.ms of {}", rough_age(open_for),
                  format_duration(policy.segment_age));
  }
  if (is_in_future(std::max(tail.head.segment_started, tail.file.modified))) {
    return "written while the clock was ahead";
  }
  return std::nullopt;
}

std::vector<SegmentVerdict> judge(const std::vector<DatedSegment>& segments,
                                  const PartitionState& state, const LogEnd& tail,
                                  const RetentionPolicy& policy) {
  std::int64_t later_bytes = 0;
  for (const DatedSegment& segment : segments) later_bytes += segment.verdict.bytes;
  LimitJudge total(policy.total, "retention", policy.now);
  LimitJudge local(policy.local.value_or(RetentionLimits{}), "local.retention", policy.now);
  std::vector<SegmentVerdict> verdicts;
  for (auto [verdict, times] : segments) {
    const auto decide = [&, &decided = verdict](SegmentFate fate, std::string reason) {
      decided.fate = fate;
      decided.reason = std::move(reason);
    };
    later_bytes -= verdict.bytes;
    if (verdict.range.end <= state.log_start) {
      decide(SegmentFate::drop, "all of its records were trimmed");
    } else if (total.is_past(times, later_bytes)) {
      decide(SegmentFate::drop, total.reason());
    } else if (verdict.range.begin < state.local_start) {
      decide(SegmentFate::keep, "in the archive; " + total.reason());
    } else if (policy.archive_dir.empty()) {
      decide(SegmentFate::keep, total.reason());
    } else if (policy.local) {
      const bool past = local.is_past(times, later_bytes);
      decide(past ? SegmentFate::archive : SegmentFate::keep, local.reason());
    } else if (verdict.is_active) {
      decide(SegmentFate::keep, "it is the active segment");
    } else {
      decide(SegmentFate::archive, "closed, and no local.retention setting keeps it here");
    }
    if (verdict.is_active && verdict.fate == SegmentFate::keep) {
      if (const auto reason = reason_to_roll(tail, policy)) decide(SegmentFate::roll, *reason);
    }
    verdicts.push_back(std::move(verdict));
  }
  return verdicts;
}

void keep_out_of_archive(std::vector<SegmentVerdict>& verdicts, const LogEnd& tail,
                         const RetentionPolicy& policy) {
  for (SegmentVerdict& verdict : verdicts) {
    if (verdict.fate != SegmentFate::archive) continue;
    const auto roll = verdict.is_active ? reason_to_roll(tail, policy) : std::nullopt;
    verdict.fate = roll ? SegmentFate::roll : SegmentFate::keep;
    verdict.reason = roll.value_or("this log does not own the archive");
  }
}

}  // namespace

std::vector<SegmentVerdict> judge_segments(const PartitionPaths& place,
                                           const RetentionPolicy& policy) {
  for (int attempt = 0; attempt < 10; ++attempt) {
    const PartitionState state = load_state(place);
    const LogEnd tail = find_tail(place);
    if (tail.damage) throw Error(*tail.damage);
    const auto segments = date_segments(place, state, tail);
    if (!segments) continue;
    std::vector<SegmentVerdict> verdicts = judge(*segments, state, tail, policy);
    if (std::ranges::count(verdicts, SegmentFate::archive, &SegmentVerdict::fate) > 0 &&
        !may_write_archive(place, archive_of_topic(policy.archive_dir, place.topic_id))) {
      keep_out_of_archive(verdicts, tail, policy);
    }
    return verdicts;
  }
  fail(ErrorKind::busy, "the segments of {} keep vanishing; try again when maintenance is over",
       place.folder);
}

}  // namespace bark
