#pragma once

#include <map>
#include <set>

#include "maintain/producer_retention.hpp"
#include "partition/appender.hpp"
#include "topic/topic.hpp"

namespace bark {

// Appends finished batches to any of a topic's partitions. All of these objects in a process share
// one budget of descriptors. It applies retention after a roll. It checks no record: that is for a
// RecordGate. Use from one thread at a time.
class TopicAppenders {
 public:
  // First recovers every partition whose sync has failed.
  explicit TopicAppenders(Topic topic);
  TopicAppenders(const TopicAppenders&) = delete;
  TopicAppenders& operator=(const TopicAppenders&) = delete;
  ~TopicAppenders();

  [[nodiscard]] const Topic& topic() const { return topic_; }
  // The same topic, after a change.
  void update(Topic topic);

  // These three are as for an Appender; the first has no condition.
  void append(PartitionId partition, Batch& batch);
  [[nodiscard]] bool append_if(PartitionId partition, Batch& batch,
                               const std::function<bool(Offset)>& condition);
  EndCheckpoint settle(PartitionId partition) { return appender(partition).settle(); }
  // All partitions at once.
  void sync();

 private:
  Appender& appender(PartitionId partition);
  void recover_failed_syncs();
  void close_all();
  void retain(PartitionId partition);

  Topic topic_;
  std::map<PartitionId, Appender> appenders_;
  std::map<PartitionId, Offset> rolled_;  // new active segments, until retention has had its turn
  std::map<PartitionId, ProducerRetention> retention_;
  bool warned_of_retention_ = false;
  std::set<PartitionId> open_;  // those that count against the budget
  std::size_t budget_;
};

}  // namespace bark
