#pragma once

#include <span>
#include <string>

#include "filter/filter_check.hpp"
#include "jobs/cleanup/cleanup.hpp"

namespace bark {

// Erases the records that certainly match a filter, and counts those that cannot be tested.
class Eraser {
 public:
  Eraser(const Filter& filter, Reporter& reporter) : filter_(filter), check_(filter, reporter) {}

  // Throws if any record of the topics is ambiguous. Call it before anything is erased.
  void refuse_if_ambiguous(std::span<const Topic> topics) const;

  void erase(const Topic& topic, PartitionId id, JobMode mode, Erasure& result);

  // Call this after the last erase(). It throws if a record that could not be tested remains.
  void finish();

 private:
  Filter filter_;
  FilterCheck check_;
  std::int64_t undecided_ = 0;
  Message first_undecided_;  // the record's location, and the reason
};

}  // namespace bark
