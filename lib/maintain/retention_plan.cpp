#include "maintain/retention_plan.hpp"

#include "base/time.hpp"
#include "base/units.hpp"
#include "os/folder.hpp"
#include "partition/segment_chain.hpp"

namespace bark {
namespace {

// The time of its newest record, or of the file if that is older: a date far ahead pins nothing.
Timestamp time_of_segment(const Tally& tally, const FileStatus& file) {
  const Timestamp newest = tally.times.greatest;
  return newest.value < 0 ? file.modified : std::min(newest, file.modified);
}

Timestamp time_of_closed(const Segment& segment) {
  try {
    return time_of_segment(segment.end().tally, segment.status());
  } catch (const Error& error) {
    if (error.fault() != Fault::damaged) throw;
    return segment.status().modified;
  }
}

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
  bool is_past(Timestamp time, std::int64_t later_bytes) {
    if (std::exchange(shielded_, true)) {
      reason_ = limits_.is_unlimited() ? reason_ : "an older segment stays";
      return false;
    }
    reason_.clear();
    shielded_ = !is_too_old(time) && !is_surplus(later_bytes);
    if (limits_.is_unlimited()) reason_ = format("{0}.ms and {0}.bytes set no limit", setting_);
    return !shielded_;
  }

  [[nodiscard]] const std::string& reason() const { return reason_; }

 private:
  bool is_too_old(Timestamp time) {
    if (!limits_.age) return false;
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
  Timestamp time;
};

// Nothing if maintenance removed one meanwhile.
std::optional<std::vector<DatedSegment>> date_segments(const PartitionPlace& place,
                                                       const PartitionState& state,
                                                       const Tail& tail) {
  std::vector<DatedSegment> segments;
  for (const SegmentName& name : list_live_segments(place, state)) {
    if (name.base >= tail.head.segment) break;
    const std::optional<Segment> segment = Segment::open(name.folder, name.base);
    if (!segment) return std::nullopt;
    if (!segments.empty()) segments.back().verdict.range.end = name.base;
    segments.push_back(
        {{{name.base, tail.head.segment}, segment->status().size}, time_of_closed(*segment)});
  }
  const SegmentPoint& end = tail.head.written.end;
  if (end.position.value > 0) {
    segments.push_back({{{tail.head.segment, end.offset}, end.position.value, true},
                        time_of_segment(end.tally, tail.file)});
  }
  return segments;
}

std::vector<SegmentVerdict> judge(const std::vector<DatedSegment>& segments,
                                  const PartitionState& state, const Head& head,
                                  const RetentionPolicy& policy) {
  std::int64_t later_bytes = 0;
  for (const DatedSegment& segment : segments) later_bytes += segment.verdict.bytes;
  LimitJudge total(policy.total, "retention", policy.now);
  LimitJudge local(policy.local.value_or(RetentionLimits{}), "local.retention", policy.now);
  const std::int64_t open_for = policy.now - head.segment_started;
  std::vector<SegmentVerdict> verdicts;
  for (auto [verdict, time] : segments) {
    const auto decide = [&, &decided = verdict](SegmentFate fate, std::string reason) {
      decided.fate = fate;
      decided.reason = std::move(reason);
    };
    later_bytes -= verdict.bytes;
    if (verdict.range.end <= state.log_start) {
      decide(SegmentFate::drop, "all of its records were trimmed");
    } else if (total.is_past(time, later_bytes)) {
      decide(SegmentFate::drop, total.reason());
    } else if (verdict.range.begin < state.local_start) {
      decide(SegmentFate::keep, "in the archive; " + total.reason());
    } else if (policy.archive_dir.empty()) {
      decide(SegmentFate::keep, total.reason());
    } else if (policy.local) {
      const bool past = local.is_past(time, later_bytes);
      decide(past ? SegmentFate::archive : SegmentFate::keep, local.reason());
    } else if (verdict.is_active) {
      decide(SegmentFate::keep, "it is the active segment");
    } else {
      decide(SegmentFate::archive, "closed, and no local.retention setting keeps it here");
    }
    if (verdict.is_active && verdict.fate == SegmentFate::keep &&
        open_for >= policy.segment_age.count()) {
      decide(SegmentFate::roll, format("active for {}, past segment.ms of {}", rough_age(open_for),
                                       format_duration(policy.segment_age)));
    }
    verdicts.push_back(std::move(verdict));
  }
  return verdicts;
}

}  // namespace

std::vector<SegmentVerdict> judge_segments(const PartitionPlace& place,
                                           const RetentionPolicy& policy) {
  for (int attempt = 0; attempt < 10; ++attempt) {
    const PartitionState state = load_state(place);
    const Tail tail = find_tail(place);
    if (tail.damage) throw Error(*tail.damage);
    if (const auto segments = date_segments(place, state, tail)) {
      return judge(*segments, state, tail.head, policy);
    }
  }
  fail(Fault::busy, "the segments of {} keep vanishing; try again when maintenance is over",
       place.folder);
}

Offset start_after_roll(const PartitionPlace& place, const PartitionState& state, Offset active,
                        const RetentionLimits& limits) {
  std::vector<SegmentName> names = list_live_segments(place, state);
  std::erase_if(names, [&](const SegmentName& name) { return name.base >= active; });
  std::size_t first = 0;
  if (limits.bytes) {
    std::int64_t bytes = 0;
    for (first = names.size(); first > 0; --first) {
      bytes += status_of(log_path(place.folder, names[first - 1].base)).value_or(FileStatus{}).size;
      if (bytes > *limits.bytes) break;
    }
  }
  for (; limits.age && first < names.size(); ++first) {
    const std::optional<Segment> segment = Segment::open(place.folder, names[first].base);
    if (!segment || wall_time() - time_of_closed(*segment) < limits.age->count()) break;
  }
  if (first == 0) return state.log_start;
  return first < names.size() ? names[first].base : active;
}

}  // namespace bark
