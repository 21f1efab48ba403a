#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "fs/watch.hpp"
#include "partition/partition_log.hpp"

namespace bark {

// Where records come from: a directory of ours, a broker's directory, or a cluster. It must outlive
// the logs that it opens. Use from one thread.
class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  // The directory or the brokers, for messages.
  [[nodiscard]] virtual std::string name() const = 0;
  // Sorted. This and partitions() look afresh each time.
  [[nodiscard]] virtual std::vector<std::string> topic_names() = 0;
  // Ascending; none if there is no such topic. A broker's directory may hold only some of them.
  [[nodiscard]] virtual std::vector<PartitionId> partitions(const std::string& topic) = 0;
  // Only for a partition that partitions() has given.
  [[nodiscard]] virtual std::unique_ptr<PartitionLog> open(const std::string& topic,
                                                           PartitionId id) = 0;
  // Whether topic_names() or partitions() may answer differently than at the last call of this. It
  // may be much cheaper than they are.
  [[nodiscard]] virtual bool topics_may_have_changed() { return true; }

  // From now on, wait() gives `token` when the log may have grown.
  virtual void watch(const PartitionLog& log, std::size_t token) = 0;
  // For a log that is about to be destroyed.
  virtual void unwatch(std::size_t /*token*/) {}
  // As Watch::wait.
  [[nodiscard]] virtual Changes wait(Clock::time_point deadline, const Output* output) = 0;
  // As Watch::add_rechecks.
  virtual void add_rechecks(Changes& changes) { changes.unknown = true; }

  // For notes about the choice of topics. Null if there are to be none.
  [[nodiscard]] virtual Reporter* reporter() const { return nullptr; }
  // True the first time that it is called for a topic, so that a rescan repeats no note.
  [[nodiscard]] bool mark_noted(const std::string& topic) { return noted_.insert(topic).second; }

 private:
  std::set<std::string> noted_;
};

}  // namespace bark
