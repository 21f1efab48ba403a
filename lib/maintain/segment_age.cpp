#include "maintain/segment_age.hpp"

#include <algorithm>

#include "record/dead_letter_header.hpp"
#include "segment/segment_reader.hpp"

namespace bark {
namespace {

bool may_hold_dead_letter(const SegmentName& name, Offset end) {
  const std::optional<Segment> segment = Segment::open(name);
  if (!segment) return false;
  try {
    for (SegmentReader reader(*segment, end); reader.next_batch();) {
      if (reader.uncompressed_bytes().find(dead_letter_header) == std::string_view::npos) continue;
      for (Records records = reader.next_records(); !records.empty();
           records = reader.next_records()) {
        if (std::ranges::any_of(records, is_dead_letter)) return true;
      }
    }
    return false;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::damaged) throw;
    return true;
  }
}

SegmentTimes times_of(SegmentName name, const SegmentPoint& end, Timestamp last_write) {
  const Timestamp newest = end.tally.times.greatest;
  return {std::move(name), end.offset, newest.value < 0 ? last_write : std::min(newest, last_write),
          last_write};
}

}  // namespace

bool is_in_future(const Context& context, Timestamp time) {
  constexpr std::int64_t ordinary_skew_ms = 60'000;
  return time > context.now() + ordinary_skew_ms;
}

Timestamp SegmentTimes::for_limit(Timestamp cutoff) const {
  const bool decides = newest_record <= cutoff && last_write > cutoff;
  return decides && may_hold_dead_letter(name, end) ? last_write : newest_record;
}

Timestamp SegmentDater::last_write(const Segment& segment) {
  if (!is_in_future(paths_.context(), segment.status().modified)) return segment.status().modified;
  if (searched_.contains(segment.base())) return found_;
  searched_ = {segment.base(), segment.base()};
  found_ = segment.status().modified;
  std::optional<SegmentPoint> end = segment.end_unless_damaged();
  while (end && end->offset > searched_.end) {
    searched_.end = end->offset;
    const std::optional<Segment> next = Segment::open(state_.segment_at(paths_, end->offset));
    if (!next) break;
    found_ = next->status().modified;
    end = is_in_future(paths_.context(), found_) ? next->end_unless_damaged() : std::nullopt;
  }
  return found_;
}

SegmentTimes SegmentDater::of_closed(const Segment& segment) {
  return times_of(state_.segment_at(paths_, segment.base()),
                  segment.end_unless_damaged().value_or(SegmentPoint{}), last_write(segment));
}

SegmentTimes SegmentDater::of_active(const LogEnd& log_end) const {
  return times_of({paths_.folder, log_end.head.segment}, log_end.head.written.end,
                  log_end.file.modified);
}

}  // namespace bark
