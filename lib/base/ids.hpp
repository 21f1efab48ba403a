#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <limits>

namespace bark {

// A strongly typed integer. Points with different Axis tags do not mix, and the difference between
// two points is a plain number.
template <class Axis>
struct Point {
  std::int64_t value = 0;

  static constexpr Point min() { return {std::numeric_limits<std::int64_t>::min()}; }
  static constexpr Point max() { return {std::numeric_limits<std::int64_t>::max()}; }

  friend constexpr auto operator<=>(Point, Point) = default;
  friend constexpr Point operator+(Point from, std::int64_t step) { return {from.value + step}; }
  friend constexpr Point operator-(Point from, std::int64_t step) { return {from.value - step}; }
  friend constexpr std::int64_t operator-(Point to, Point from) { return to.value - from.value; }
};

using Offset = Point<struct OffsetAxis>;          // a record's number in its partition
using Timestamp = Point<struct TimestampAxis>;    // milliseconds since 1970; -1 is Kafka's "none"
using FilePosition = Point<struct PositionAxis>;  // bytes from the start of a file
using Duration = std::chrono::milliseconds;
using PartitionId = std::int32_t;

// A half-open range, which excludes `end`.
template <class Bound>
struct Range {
  Bound begin;
  Bound end;

  [[nodiscard]] constexpr bool empty() const { return end <= begin; }
  [[nodiscard]] constexpr bool contains(Bound at) const { return begin <= at && at < end; }
  friend constexpr bool operator==(Range, Range) = default;
};

using OffsetRange = Range<Offset>;
using TimeRange = Range<Timestamp>;

inline constexpr TimeRange all_time{Timestamp::min(), Timestamp::max()};

// Unlike contains(), it takes a range with no end to include the maximum timestamp too.
[[nodiscard]] constexpr bool includes_time(TimeRange range, Timestamp time) {
  return time >= range.begin && (time < range.end || range.end == Timestamp::max());
}

}  // namespace bark
