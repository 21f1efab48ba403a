#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "stream/deleted_topics.hpp"

namespace bark {

// Finds the partitions of a selection: those that exist at launch, and then those that appear while
// a job follows. Each is returned once, unless it is forgotten. `source` must outlive this object.
class PartitionDiscovery {
 public:
  PartitionDiscovery(Source& source, const Selection& selection)
      : source_(source), selection_(selection), deleted_(selection, source.context().reporter) {}

  // Throws as Selection::partitions_in() does.
  [[nodiscard]] std::vector<PartitionName> find_at_launch(IfMissing if_missing,
                                                          const std::optional<Position>& from = {},
                                                          const std::optional<Position>& to = {});
  // Whether find_new() is worth calling. The cost does not grow with a directory's topics.
  [[nodiscard]] bool may_have_changed();
  [[nodiscard]] std::vector<PartitionName> find_new();
  // How soon a follower should search again: sooner while it waits for a topic.
  [[nodiscard]] Duration rescan_interval() const;

  [[nodiscard]] DeletedTopics& deleted() { return deleted_; }
  // Forgets a deleted partition, or a whole topic, so that a new one of the same name is found.
  void forget(const std::string& topic, std::optional<PartitionId> id = {});

  // Reports a note for each topic that does not exist yet.
  void note_missing_topics() const;
  // Throws ErrorCode::unknown_topic if such a topic has still not appeared.
  void check_topics_exist() const;

 private:
  [[nodiscard]] std::vector<PartitionName> keep_new(std::vector<PartitionName> names);
  [[nodiscard]] std::vector<std::string> missing_topics() const;

  Source& source_;
  Selection selection_;
  DeletedTopics deleted_;
  std::map<std::string, std::set<PartitionId>> known_;  // by topic; an entry is never removed
  bool must_rescan_ = false;
};

}  // namespace bark
