#pragma once

#include <map>
#include <memory>
#include <vector>

#include "journal/entry.hpp"

namespace bark {

// Lets a writer finish what dead writers have decided for the partitions that it appends to, and
// for no others. It also aborts expired transactions and removes abandoned staging files. The
// journal is listed at most once a second. Use from one thread at a time.
class AbandonedParts {
 public:
  explicit AbandonedParts(LogDirectory directory) : directory_(std::move(directory)) {}

  // Call before each append. A failure is only a warning, unless a lock has timed out.
  void finish_before_append(const Topic& topic, PartitionId partition);

 private:
  struct Part {
    std::shared_ptr<JournalEntry> entry;
    std::size_t index = 0;
  };

  void scan();
  void add_parts_of(const EntryName& name);
  void finish(const Part& part);
  void warn_on_failure(const std::function<void()>& work);

  LogDirectory directory_;
  std::map<std::pair<std::string, PartitionId>, std::vector<Part>> parts_;  // by topic id
  Clock::time_point next_scan_;
  bool has_warned_ = false;
};

}  // namespace bark
