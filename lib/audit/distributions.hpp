#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "record/tally.hpp"

// How sizes and times are spread, each found in one pass and in bounded memory.
namespace bark {

class SizeDistribution {
 public:
  struct Percentile {
    std::int64_t bytes = 0;
    bool exact = true;  // if not, it is within 0.1%
  };

  void add(std::size_t bytes);
  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] std::int64_t total() const { return total_; }
  // The least size that so many in a hundred do not exceed; 0 gives the smallest. Needs a size.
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
  // A few strays, such as a record from 1970, would squeeze all the others into one bar.
  std::int64_t earlier = 0;
  std::int64_t later = 0;
};

class TimeDistribution {
 public:
  // Not for a negative time, which stands for none.
  void add(Timestamp time);
  [[nodiscard]] TimeSpan span() const { return span_; }
  // With exact counts, a round step, and at most `most_bars` bars.
  [[nodiscard]] TimeHistogram histogram(std::int64_t most_bars) const;

 private:
  void coarsen();
  [[nodiscard]] std::int64_t slot_of_rank(std::int64_t rank) const;

  TimeSpan span_;
  std::int64_t count_ = 0;
  std::int64_t grain_ms_ = 1;
  std::map<std::int64_t, std::int64_t> slots_;  // counts, by the time at which each grain starts
};

}  // namespace bark
