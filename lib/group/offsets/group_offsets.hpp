#pragma once

#include <map>
#include <optional>

#include "group/offsets/group.hpp"
#include "group/offsets/offset_file.hpp"

namespace bark {

// What a commit does to an offset that is there already.
enum class Move {
  forward,   // the greater one stays
  first,     // it stays
  anywhere,  // it is replaced, even if it is unreadable
};

// The right to own a topic's partitions for a group, and to move its offsets. It holds one
// descriptor, and its locks last no longer than it does. Use from one thread.
class GroupOffsets {
 public:
  // Makes the group, and its folder for the topic, if they are missing.
  GroupOffsets(Group group, Topic topic);

  [[nodiscard]] const Group& group() const { return group_; }
  [[nodiscard]] const Topic& topic() const { return topic_; }
  [[nodiscard]] const Path& folder() const { return folder_; }
  // Takes up new partitions. Throws if the topic or the group was deleted.
  void refresh();

  // To read offsets from, at once.
  [[nodiscard]] OffsetFile file() const;
  [[nodiscard]] std::optional<Offset> committed(PartitionId partition) const;
  // Durably. The log must be durable up to each offset, as the bounds at ReadLevel::durable are.
  void commit(PartitionOffsets offsets, Move move = Move::forward);

  // False if another process owns it.
  [[nodiscard]] bool try_own(PartitionId partition, Duration patience = {});
  void disown(PartitionId partition);
  [[nodiscard]] bool is_owned_by_another(PartitionId partition) const;

 private:
  void check_not_deleted() const;
  void prepare_first_commit();
  [[nodiscard]] OffsetFile open_with_room_for(PartitionId partition);

  Group group_;
  Topic topic_;
  Path folder_;
  File locks_;
  bool prepared_ = false;
};

// These take a group's folder for a topic.
[[nodiscard]] Path offsets_path(const Path& topic_folder);
// The PID of each partition's owner. None are known to whoever may not write.
[[nodiscard]] std::map<PartitionId, int> partition_owners(const Path& topic_folder,
                                                          PartitionId partitions);
// Owns the partition until the file is closed, also in a topic that was deleted. Nothing if another
// process owns it.
[[nodiscard]] std::optional<File> lock_partition(const Path& topic_folder, PartitionId partition,
                                                 Duration patience);

// Removes the group's offsets in topics that were deleted and created again, which an interrupted
// `topic delete` leaves. It reads all of the group's folders.
void discard_replaced_topics(const Group& group);

// Takes a folder away in one step, so that nobody finds it with some of its files missing. It also
// clears away what crashes have left beside it.
void discard_group_folder(const Path& folder);

}  // namespace bark
