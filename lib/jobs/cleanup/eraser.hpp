#pragma once

#include <span>
#include <string>

#include "filter/filter_check.hpp"
#include "jobs/cleanup/cleanup.hpp"

namespace bark {

// Erases the records that surely pass a filter, and keeps count of those for which it cannot tell.
class Eraser {
 public:
  Eraser(const Filter& filter, Reporter& reporter) : filter_(filter), check_(filter, reporter) {}

  // Throws if any record of the topics is ambiguous. Call it before anything is erased.
  void refuse_if_ambiguous(std::span<const Topic> topics) const;

  // As bark::erase.
  void erase(const Topic& topic, PartitionId id, JobMode mode, Erasure& result);

  // After the last erase(). Throws if it has left a record that may be one of those meant.
  void finish();

 private:
  Filter filter_;
  FilterCheck check_;
  std::int64_t undecided_ = 0;
  Message first_undecided_;  // where it is, and why
};

}  // namespace bark
