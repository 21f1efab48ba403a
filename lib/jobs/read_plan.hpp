#pragma once

#include <memory>
#include <set>
#include <vector>

#include "jobs/read.hpp"
#include "stream/filtered_reader.hpp"

namespace bark {

// The partitions that a reading command covers, each open and with its range of offsets. `source`
// and `options` must outlive it.
class ReadPlan {
 public:
  struct Part {
    std::unique_ptr<PartitionLog> log;
    OffsetRange range;
  };

  // Fixes the ends as they are now. A follower's topics may be missing.
  ReadPlan(Source& source, const ReadOptions& options, Reporter& reporter,
           std::function<void()> on_silence);
  ReadPlan(const ReadPlan&) = delete;
  ReadPlan& operator=(const ReadPlan&) = delete;
  ~ReadPlan() = default;

  // With the times of --from and --to in its filter.
  [[nodiscard]] const ReadRules& rules() const { return rules_; }
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  // How many of the first records of the merged ranges are older than the newest that are wanted.
  [[nodiscard]] std::int64_t surplus() const { return surplus_; }
  // Whether a topic that was named, or any at all, is not there yet.
  [[nodiscard]] bool awaits_topic() const { return awaits_topic_; }

  // Adds the partitions that have appeared since. All that they hold is new, so they are read
  // whole.
  void add_new_partitions();

 private:
  [[nodiscard]] OffsetRange range_of(PartitionLog& log);
  [[nodiscard]] Offset start_of(PartitionLog& log) const;
  [[nodiscard]] std::vector<std::string> missing_topics() const;

  Source& source_;
  const ReadOptions& options_;
  Reporter& reporter_;
  ReadRules rules_;
  std::vector<Part> parts_;
  std::set<std::pair<std::string, PartitionId>> known_;
  std::int64_t surplus_ = 0;
  bool awaits_topic_ = false;
};

}  // namespace bark
