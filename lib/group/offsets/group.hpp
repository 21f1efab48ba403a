#pragma once

#include <optional>
#include <string>
#include <vector>

#include "group/offsets/lag.hpp"
#include "stream/position.hpp"
#include "topic/topic.hpp"

namespace bark {

// A consumer group in a directory of ours. It may not exist yet. Nothing here writes or locks:
// GroupOffsets does that.
class Group {
 public:
  // Throws a usage error for a name that is not valid.
  Group(LogDirectory directory, std::string name);

  // Throws ErrorKind::not_found, with the nearest name, if it is not there.
  [[nodiscard]] static Group open(const LogDirectory& directory, std::string name);
  // Sorted: those with an offset or an owner in a topic that exists, and those that are damaged.
  [[nodiscard]] static std::vector<std::string> names_in(const LogDirectory& directory);
  // Sorted, whatever they hold.
  [[nodiscard]] static std::vector<Group> all_in(const LogDirectory& directory);

  [[nodiscard]] const LogDirectory& directory() const { return directory_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Path folder() const;
  [[nodiscard]] Path members_folder() const { return folder() / "members"; }
  [[nodiscard]] Path folder_for(const Topic& topic) const { return folder() / topic.id(); }
  // One for each topic that it has ever read, deleted ones too.
  [[nodiscard]] std::vector<Path> topic_folders() const;
  // Whose offsets one of those holds. Nothing if that topic was deleted.
  [[nodiscard]] std::optional<Topic> topic_of(const Path& topic_folder) const;

  // One for each partition, or none if the group has no offset and no owner in the topic.
  [[nodiscard]] std::vector<GroupPosition> positions(const Topic& topic) const;
  // For each partition, whether `from` says where to start if the group has no offset there. A
  // partition that was added after the group's first commit is read whole, unless `from` gives
  // offsets: `--from end` would skip its records.
  [[nodiscard]] std::vector<bool> partitions_started_by(const Position& from,
                                                        const Topic& topic) const;
  // As positions(), with the lag.
  [[nodiscard]] std::vector<PartitionLag> describe(const Topic& topic) const;
  // For all of its topics, by name.
  [[nodiscard]] std::vector<PartitionLag> describe() const;

 private:
  [[nodiscard]] std::vector<Topic> topics() const;

  LogDirectory directory_;
  std::string name_;
};

}  // namespace bark
