#pragma once

#include <map>
#include <optional>
#include <string>

#include "fs/file.hpp"

namespace bark {

using PartitionOffsets = std::map<PartitionId, Offset>;

struct Commit {
  Offset offset;
  Timestamp time;
};

// A group's offsets in one topic: a header, then a pair of slots for each partition. "No offset
// yet" is written out like any other value, so that no damage can read as that. Its time is 0,
// unless the partition was added after the group's first commit. Reading takes no lock. Whatever is
// unreadable throws ErrorKind::damaged.
class OffsetFile {
 public:
  OffsetFile(const Path& path, Access access);

  // Writes and syncs a new file, with no offset in any partition.
  static void create(const Path& path, const std::string& topic, PartitionId partitions);
  // Gives a missing or unreadable file a new header. Unreadable partitions stay so.
  static void mend_header(const Path& path, const std::string& topic, PartitionId partitions);

  [[nodiscard]] const std::string& topic() const { return topic_; }
  // How many it has room for. The others have no offset.
  [[nodiscard]] PartitionId partitions() const { return partitions_; }
  [[nodiscard]] std::optional<Commit> read(PartitionId partition) const;
  [[nodiscard]] bool has_any_offset() const;
  // Whether the partition has no offset, and was added to the topic after the group's first commit.
  [[nodiscard]] bool is_unread_addition(PartitionId partition) const;

  // These are durable, and the caller holds the locks that keep other writers out.
  void grow(PartitionId partitions, Timestamp now);
  void write(const PartitionOffsets& offsets, Timestamp now);

 private:
  [[nodiscard]] Commit read_slot(PartitionId partition) const;

  File file_;
  std::string topic_;
  PartitionId partitions_ = 0;
};

}  // namespace bark
