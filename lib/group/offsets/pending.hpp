#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "group/offsets/group_offsets.hpp"
#include "group/offsets/journal_recovery.hpp"
#include "group/offsets/pending_file.hpp"

// A pipe that is interrupted may leave a chunk pending: in the journal, or in a PendingFile of
// format 1. These functions find such chunks, and keep the group's offsets consistent with them.
// `topic_folder` is a group's folder for one source topic.
namespace bark {

// Appends the batches that the destination lacks, commits the chunk, and removes any fence. If the
// destination was deleted, it drops the chunk with a warning. The caller owns the partition.
void finish_pending(GroupOffsets& offsets, PartitionId partition);

enum class TopicRole { source, any };

// Finishes all pending work in which a chosen topic has that role. It may have been deleted.
void finish_pending_work(const LogDirectory& directory, const TopicFilter& is_chosen,
                         IfRunning if_running, TopicRole role = TopicRole::any);
void finish_pending_work(const LogDirectory& directory, const std::string& topic_id,
                         IfRunning if_running, TopicRole role = TopicRole::any);

// Anything but a pipe must call this before it moves the partition's offset.
void refuse_if_pending(const Group& group, const Path& topic_folder, PartitionId partition);
// Gives up the group's chunks in the journal: those from one topic, or all if `topic_id` is empty.
void discard_pending(const Group& group, std::string_view topic_id = {});

// The producer ids of the format 1 chunks of all groups. A power cut cannot make any other such
// chunk pending again. This needs no free disk space.
[[nodiscard]] std::set<std::int64_t> pending_producers(const LogDirectory& directory);

// A snapshot of the files that may hold records on their way to a topic.
class PendingIndex {
 public:
  explicit PendingIndex(const LogDirectory& directory);

  // The files that have the topic as their source or destination, and all unreadable ones.
  [[nodiscard]] std::vector<Path> files_for(const std::string& topic_id) const;

 private:
  std::map<std::string, std::vector<Path>> by_topic_id_;
  std::vector<Path> unreadable_;
};

}  // namespace bark
