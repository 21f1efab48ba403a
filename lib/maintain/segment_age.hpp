#pragma once

#include "partition/segment_chain.hpp"

// Computes the age of segments, for retention and for the compaction lag.
namespace bark {

// Returns whether a stored time is so far ahead that the clock was wrong then, or is wrong now.
[[nodiscard]] bool is_in_future(const Context& context, Timestamp time);

struct SegmentTimes {
  SegmentName name;
  Offset end;
  Timestamp newest_record;  // capped at last_write, so that a future date cannot pin it
  Timestamp last_write;

  // Returns the time from which retention counts, where `cutoff` or earlier is too old. That is the
  // newest record's time, or the last write's if the segment holds a dead letter, since dead
  // letters keep their original timestamps. It reads the segment only if that affects the result.
  [[nodiscard]] Timestamp for_limit(Timestamp cutoff) const;
};

// Dates a partition's segments, oldest first. `paths` and `state` must outlive it.
class SegmentDater {
 public:
  SegmentDater(const PartitionPaths& paths, const PartitionState& state)
      : paths_(paths), state_(state) {}

  // Returns the file's modification time. If that is in the future, returns the time of the first
  // later segment whose time is not, since that segment was written afterwards.
  [[nodiscard]] Timestamp last_write(const Segment& segment);
  [[nodiscard]] SegmentTimes of_closed(const Segment& segment);
  [[nodiscard]] SegmentTimes of_active(const LogEnd& log_end) const;

 private:
  const PartitionPaths& paths_;
  const PartitionState& state_;
  // These cache the last search for a later segment: the bases that it passed, and its result.
  OffsetRange searched_;
  Timestamp found_;
};

}  // namespace bark
