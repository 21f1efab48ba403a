#pragma once

#include "partition/segment_chain.hpp"

// How old a segment is, for retention and for the compaction lag.
namespace bark {

// Whether a stored time is so far ahead that the clock was wrong then, or is now.
[[nodiscard]] bool is_in_future(const Context& context, Timestamp time);

struct SegmentTimes {
  SegmentName name;
  Offset end;
  Timestamp newest_record;  // no later than the last write, so that a date far ahead pins nothing
  Timestamp last_write;

  // The time from which retention counts, given that a segment dated `cutoff` or earlier is too
  // old. That is the newest record's, or the last write's if the segment holds a dead letter, which
  // keeps the timestamp of the record that failed. It reads the segment only if that decides.
  [[nodiscard]] Timestamp for_limit(Timestamp cutoff) const;
};

// Dates a partition's segments, oldest first. `place` and `state` must outlive it.
class SegmentDater {
 public:
  SegmentDater(const PartitionPaths& paths, const PartitionState& state)
      : paths_(paths), state_(state) {}

  // The file's time. If that is in the future, the time of the first later segment whose time is
  // not, since that one was written afterwards.
  [[nodiscard]] Timestamp last_write(const Segment& segment);
  [[nodiscard]] SegmentTimes of_closed(const Segment& segment);
  [[nodiscard]] SegmentTimes of_active(const LogEnd& log_end) const;

 private:
  [[nodiscard]] SegmentName name_of(Offset base) const;

  const PartitionPaths& paths_;
  const PartitionState& state_;
  // The last search for a later segment: the bases that it passed, and the time that it found.
  OffsetRange searched_;
  Timestamp found_;
};

}  // namespace bark
