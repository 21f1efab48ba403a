#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "foreign/broker_log.hpp"
#include "partition/batch_log.hpp"
#include "record/tally.hpp"
#include "stream/broker_source.hpp"
#include "topic/topic.hpp"

// One view of a topic's segments and batches, whether it is in a Bark directory or a broker's.
// Nothing here writes or locks.
namespace bark {

struct SegmentFacts {
  Path file;
  OffsetRange offsets;
  Tally tally;  // includes records below the log start offset
  std::int64_t bytes = 0;
  Timestamp modified;
  bool active = false;
  bool archived = false;
};

struct SegmentSize {
  Offset base;
  std::int64_t bytes = 0;
};

struct PartitionFacts {
  OffsetRange offsets;
  std::int64_t records = 0;  // that a consumer can read, including tombstones
  std::int64_t segments = 0;
  std::int64_t bytes = 0;
  TimeSpan times;
  std::vector<OffsetRange> lost;                     // dropped by repair, or skipped by a mirror
  std::map<std::int64_t, Offset> open_transactions;  // first offsets, by producer id
};

using BatchVisitor = std::function<void(BatchView, const BatchCursor&, BatchFate)>;

class PartitionView {
 public:
  PartitionView() = default;
  PartitionView(const PartitionView&) = delete;
  PartitionView& operator=(const PartitionView&) = delete;
  virtual ~PartitionView() = default;

  // The partition as a consumer sees it.
  [[nodiscard]] virtual BatchLog& log() = 0;
  // All stored offsets. They may go past the last stable offset, where log() ends.
  [[nodiscard]] virtual OffsetRange stored() = 0;
  [[nodiscard]] PartitionFacts facts();
  // Includes aborted, open and control batches.
  virtual void for_each_batch(OffsetRange range, const BatchVisitor& visit) = 0;
  // Visits the segments that overlap `range`, and the active one if `range` reaches the log end.
  virtual void for_each_segment(OffsetRange range,
                                const std::function<void(const SegmentFacts&)>& visit) = 0;
  // The same segments, without the cost of counting a broker's records.
  [[nodiscard]] virtual std::vector<SegmentSize> segment_sizes(OffsetRange range) = 0;

 private:
  [[nodiscard]] virtual PartitionFacts compute_info() = 0;
};

struct TopicView {
  std::string name;
  std::optional<Topic> ours;
  std::vector<PartitionId> partitions;
  std::vector<BrokerPartitionPaths> broker_partitions;  // empty if the topic is ours

  // Throws ErrorKind::not_found if there is no such topic.
  [[nodiscard]] static TopicView open(const LogDirectory& directory, const std::string& name);
  [[nodiscard]] static TopicView of_broker(std::vector<BrokerPartitionPaths> paths);

  // Empty if unknown.
  [[nodiscard]] std::string id() const;
  [[nodiscard]] const BrokerPartitionPaths& broker_partition(PartitionId id) const;
  [[nodiscard]] std::unique_ptr<PartitionView> open_partition(PartitionId id) const;
};

// Opens many topics of one directory. A broker's topics share one listing and one checkpoint cache.
class TopicViews {
 public:
  explicit TopicViews(LogDirectory directory);

  // Sorted.
  [[nodiscard]] std::vector<std::string> names();
  [[nodiscard]] TopicView open(const std::string& name);

 private:
  LogDirectory directory_;
  std::optional<BrokerSource> broker_;
};

}  // namespace bark
