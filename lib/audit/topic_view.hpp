#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "partition/batch_log.hpp"
#include "record/tally.hpp"
#include "topic/topic.hpp"

// A topic's files as inspect shows them. Nothing here writes or locks.
namespace bark {

struct SegmentFacts {
  Path file;
  OffsetRange offsets;
  Tally tally;  // of the whole file, also below the log start
  std::int64_t bytes = 0;
  Timestamp modified;
  bool active = false;
  bool archived = false;
};

struct PartitionFacts {
  OffsetRange offsets;
  std::int64_t records = 0;  // that a consumer can read, tombstones among them
  std::int64_t segments = 0;
  std::int64_t bytes = 0;
  TimeSpan times;
  std::vector<OffsetRange> lost;  // to repair
};

class PartitionView {
 public:
  PartitionView() = default;
  PartitionView(const PartitionView&) = delete;
  PartitionView& operator=(const PartitionView&) = delete;
  virtual ~PartitionView() = default;

  // What a consumer sees.
  [[nodiscard]] virtual BatchLog& log() = 0;
  [[nodiscard]] virtual PartitionFacts facts() = 0;
  // Those that hold some of the range, and the active one if the range reaches the end.
  virtual void for_each_segment(OffsetRange range,
                                const std::function<void(const SegmentFacts&)>& visit) = 0;
};

struct TopicView {
  std::string name;
  std::optional<Topic> ours;
  std::vector<PartitionId> partitions;

  // Throws Fault::not_found if there is no such topic.
  [[nodiscard]] static TopicView open(const LogDirectory& directory, const std::string& name);
  [[nodiscard]] std::unique_ptr<PartitionView> open_partition(PartitionId id) const;
};

}  // namespace bark
