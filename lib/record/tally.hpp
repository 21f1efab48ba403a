#pragma once

#include <algorithm>
#include <cstdint>

#include "record/record.hpp"

namespace bark {

// The minimum and maximum of some timestamps, both inclusive.
struct TimeSpan {
  Timestamp least = Timestamp::max();
  Timestamp greatest = Timestamp::min();

  void add(TimeSpan other) {
    least = std::min(least, other.least);
    greatest = std::max(greatest, other.greatest);
  }
  [[nodiscard]] bool empty() const { return greatest < least; }
  [[nodiscard]] bool overlaps(TimeRange range) const {
    return !empty() && range.begin <= greatest && least < range.end;
  }
  friend bool operator==(TimeSpan, TimeSpan) = default;
};

// Counts and timestamps of the records in a batch, a segment or a range of offsets.
struct Tally {
  std::int64_t records = 0;
  std::int64_t tombstones = 0;  // among the records
  TimeSpan times;

  void add(const Record& record) {
    ++records;
    tombstones += record.value ? 0 : 1;
    times.add({record.timestamp, record.timestamp});
  }
  void add(const Tally& other) {
    records += other.records;
    tombstones += other.tombstones;
    times.add(other.times);
  }
  friend bool operator==(const Tally&, const Tally&) = default;
};

}  // namespace bark
