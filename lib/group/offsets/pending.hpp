#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "append/pending_file.hpp"
#include "group/offsets/group_offsets.hpp"

// A pipe keeps its PendingFiles beside its group's offsets. These functions find those files, and
// keep the offsets consistent with them. `topic_folder` is a group's folder for one source topic.
namespace bark {

// Appends the batches that the destination lacks, commits the chunk and retires its file. If the
// destination was deleted, it drops the chunk with a warning. The caller owns the partition.
void finish_pending(GroupOffsets& offsets, PartitionId partition);

// As finish_pending(), for a process outside the group. These wait for a running pipe to finish its
// own chunk, and throw ErrorKind::busy after the lock time-out. The source may have been deleted.
void finish_chunks_in(const Group& group, const Path& topic_folder);
void finish_chunks_from(const LogDirectory& directory, std::string_view source_id);
void finish_chunks_into(const LogDirectory& directory, std::string_view destination_id);

// Anything but a pipe must call this before it moves the partition's offset.
void refuse_if_pending(const Group& group, const Path& topic_folder, PartitionId partition);

// The producer ids of the pending chunks of all groups. A power cut cannot make any other chunk
// pending again. This needs no free disk space.
[[nodiscard]] std::set<std::int64_t> pending_producers(const LogDirectory& directory);

// A snapshot of the files, in all groups, that may hold records in transit between two topics.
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
