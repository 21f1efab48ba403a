#pragma once

#include <memory>
#include <string>
#include <vector>

#include "os/watch.hpp"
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

  // From now on, wait() gives `token` when the log may have grown.
  virtual void watch(const PartitionLog& log, std::size_t token) = 0;
  // As Watch::wait.
  [[nodiscard]] virtual Changes wait(Clock::time_point deadline, const Output* output) = 0;
};

}  // namespace bark
