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
  std::vector<OffsetRange> lost;                     // to repair, or skipped by a mirror
  std::map<std::int64_t, Offset> open_transactions;  // where each producer's began
};

using BatchVisitor = std::function<void(BatchView, const BatchCursor&, BatchFate)>;

class PartitionView {
 public:
  PartitionView() = default;
  PartitionView(const PartitionView&) = delete;
  PartitionView& operator=(const PartitionView&) = delete;
  virtual ~PartitionView() = default;

  // What a consumer sees.
  [[nodiscard]] virtual BatchLog& log() = 0;
  // On a broker, this may end later than the log's bounds.
  [[nodiscard]] virtual OffsetRange stored() { return log().bounds(); }
  [[nodiscard]] PartitionFacts facts();
  // Also those that no consumer gets.
  virtual void for_each_batch(OffsetRange range, const BatchVisitor& visit);
  // Those that hold some of the range, and the active one if the range reaches the end.
  virtual void for_each_segment(OffsetRange range,
                                const std::function<void(const SegmentFacts&)>& visit) = 0;

 private:
  [[nodiscard]] virtual PartitionFacts add_up() = 0;
};

struct TopicView {
  std::string name;
  std::optional<Topic> ours;
  std::vector<PartitionId> partitions;
  std::vector<BrokerPartitionPaths> broker_places;  // one for each partition, unless it is ours
  Reporter* reporter = nullptr;

  // Throws ErrorKind::not_found if there is no such topic.
  [[nodiscard]] static TopicView open(const LogDirectory& directory, const std::string& name);
  [[nodiscard]] static TopicView of_broker(std::vector<BrokerPartitionPaths> places,
                                           Reporter& reporter);

  // Empty if it is not known.
  [[nodiscard]] std::string id() const;
  [[nodiscard]] const BrokerPartitionPaths& broker_place(PartitionId id) const;
  [[nodiscard]] std::unique_ptr<PartitionView> open_partition(PartitionId id) const;
};

// Opens many topics of one directory. On a broker's, they share one listing and its checkpoints.
class TopicViews {
 public:
  explicit TopicViews(LogDirectory directory);

  // Sorted.
  [[nodiscard]] std::vector<std::string> names();
  // As TopicView::open.
  [[nodiscard]] TopicView open(const std::string& name);

 private:
  LogDirectory directory_;
  std::optional<BrokerSource> broker_;
};

}  // namespace bark
