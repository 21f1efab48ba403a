#pragma once

#include <memory>
#include <set>
#include <vector>

#include "jobs/read/read.hpp"
#include "stream/deleted_topics.hpp"
#include "stream/newest.hpp"

namespace bark {

// The partitions that a reading command covers, each open and with its range of offsets. `source`
// and `options` must outlive it.
class ReadPlan {
 public:
  using Part = LogRange;  // its log is null once it is closed

  // Fixes the ends as they are now. A follower's topics may be missing.
  ReadPlan(Source& source, const ReadOptions& options, Reporter& reporter,
           std::function<void()> on_silence);
  ReadPlan(const ReadPlan&) = delete;
  ReadPlan& operator=(const ReadPlan&) = delete;
  ~ReadPlan() = default;

  // With the times of --from and --to in its filter.
  [[nodiscard]] const ReadRules& rules() const { return rules_; }
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  // Whether a topic that was named, or any at all, is not there yet.
  [[nodiscard]] bool awaits_topic() const { return awaits_topic_; }

  // Under `newest`, each range starts with that many records. This cuts them down to that many in
  // all, which takes a merge of them.
  void keep_newest();

  // Adds the partitions that have appeared since. All that they hold is new, so they are read
  // whole. It is cheap while nothing changes.
  void add_new_partitions();

  // As ReadRules::on_deleted. A part that it has excused should then be closed.
  [[nodiscard]] bool drop_deleted(const PartitionLog& log) { return deleted_.excuse(log.topic()); }
  // Destroys the log of a deleted part, whose reader must be gone. A new topic of the same name is
  // then added like any other.
  void close(std::size_t index);

 private:
  void add_part(const PartitionName& name);
  void warn_if_to_means_a_time() const;
  [[nodiscard]] OffsetRange range_of(PartitionLog& log);
  [[nodiscard]] Offset start_of(PartitionLog& log) const;
  [[nodiscard]] std::vector<std::string> missing_topics() const;

  Source& source_;
  const ReadOptions& options_;
  Reporter& reporter_;
  DeletedTopics deleted_;
  ReadRules rules_;
  std::vector<Part> parts_;
  std::set<std::pair<std::string, PartitionId>> known_;
  std::int64_t rewound_records_ = 0;  // in all ranges together, under `newest`
  bool must_rescan_ = false;
  bool awaits_topic_ = false;
};

}  // namespace bark
