#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "record/tally.hpp"

// Distributions of sizes and timestamps, computed in one pass and in bounded memory.
namespace bark {

class SizeDistribution {
 public:
  struct Percentile {
    std::int64_t bytes = 0;
    bool exact = true;  // otherwise `bytes` is within 0.1%
  };

  void add(std::size_t bytes);
  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] std::int64_t total() const { return total_; }
  // Uses the nearest-rank method, and 0 gives the minimum. count() must not be 0.
  [[nodiscard]] Percentile percentile(int percent) const;

 private:
  struct Bin {
    std::int64_t count = 0;
    std::int64_t least = INT64_MAX;
    std::int64_t greatest = 0;
  };

  std::vector<Bin> bins_;
  std::int64_t count_ = 0;
  std::int64_t total_ = 0;
};

struct TimeHistogram {
  Timestamp start;  // a multiple of the step
  Duration step{};
  std::vector<std::int64_t> counts;
  // Outliers are counted apart: one record from 1970 would squeeze all the others into one bar.
  std::int64_t earlier = 0;
  std::int64_t later = 0;
};

class TimeDistribution {
 public:
  // Do not pass a negative time, which a record with no timestamp has.
  void add(Timestamp time);
  [[nodiscard]] TimeSpan span() const { return span_; }
  // The counts are exact, and the step is a round duration.
  [[nodiscard]] TimeHistogram histogram(std::int64_t max_bars) const;

 private:
  void coarsen();
  [[nodiscard]] std::int64_t slot_of_rank(std::int64_t rank) const;

  TimeSpan span_;
  std::int64_t count_ = 0;
  std::int64_t slot_ms_ = 1;
  std::map<std::int64_t, std::int64_t> slots_;  // counts, by each slot's start time
};

}  // namespace bark
