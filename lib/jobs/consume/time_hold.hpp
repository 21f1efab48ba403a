#pragma once

#include <functional>

#include "jobs/consume/delivery.hpp"
#include "jobs/read/options.hpp"

namespace bark {

// Applies ReadOptions::delay, and a `to` that is a time. A group has one offset in a partition, so
// it cannot skip a record: the first that is too new holds back those after it. A follower waits
// for that record, and any other consumer ends the partition there.
class TimeHold {
 public:
  TimeHold(const ReadOptions& options, const Context& context)
      : options_(options), context_(context) {}

  // For ReadRules. It is null if the options hold nothing back.
  [[nodiscard]] std::function<Timestamp()> hold_from() const;
  // Ends or resumes the partitions that are held. Returns when the next one can resume.
  [[nodiscard]] Clock::time_point update(AssignedPartitions& partitions);

 private:
  void warn_if_in_future(const FilteredReader& reader, Timestamp time);

  const ReadOptions& options_;
  const Context& context_;
  bool has_warned_ = false;
};

}  // namespace bark
