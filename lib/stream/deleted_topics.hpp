#pragma once

#include <set>
#include <string>

#include "base/reporter.hpp"
#include "stream/selection.hpp"

namespace bark {

// Decides whether a command goes on when a topic is deleted under it. It does if only a glob chose
// the topic. One that was given by name is still a failure.
class DeletedTopics {
 public:
  DeletedTopics(Selection selection, Reporter& reporter);

  // True if the command may go on without the topic. It then gives a note, once.
  [[nodiscard]] bool excuse(const std::string& topic);
  // For a topic that has been made again, whose deletion would be news.
  void forget(const std::string& topic) { noted_.erase(topic); }

 private:
  Selection selection_;
  Reporter& reporter_;
  std::set<std::string> noted_;
};

// After a ErrorKind::not_found from the log: whether the cause is that its topic was deleted,
// rather than that some offsets are gone. It refreshes the log.
[[nodiscard]] bool was_deleted(PartitionLog& log);

}  // namespace bark
