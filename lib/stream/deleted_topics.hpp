#pragma once

#include <set>
#include <string>

#include "base/reporter.hpp"
#include "stream/selection.hpp"

namespace bark {

// Decides whether a job goes on when one of its topics is deleted. The job goes on if only a glob
// chose the topic, and fails if the topic was named.
class DeletedTopics {
 public:
  DeletedTopics(Selection selection, Reporter& reporter)
      : selection_(std::move(selection)), reporter_(reporter) {}

  // True if the job may go on without the topic. The first such call for a topic reports a note.
  [[nodiscard]] bool excuse(const std::string& topic);
  // Call this when a topic is created again, so that its next deletion is reported too.
  void forget(const std::string& topic) { noted_.erase(topic); }

 private:
  Selection selection_;
  Reporter& reporter_;
  std::set<std::string> noted_;
};

// Whether `error`, which came from `log`, means that the topic was deleted, and not just that some
// offsets are gone. It refreshes the log to find out.
[[nodiscard]] bool was_deleted(PartitionLog& log, const Error& error);

}  // namespace bark
