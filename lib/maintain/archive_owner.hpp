#pragma once

#include <string>

#include "base/message.hpp"
#include "partition/paths.hpp"

// Which log directory may change a topic's folder in the archive. A copy of a log has the same
// topic ids and settings as the original, so the folder's file `owner` records what a copy does not
// inherit: the inode number and birth time of the log's .bark folder. Both survive a rename and a
// reboot. The device number may not, and is not stored.
//
// `log` is the log directory, and `topic_archive` is ARCHIVE/TOPIC-ID.
namespace bark {

enum class ArchiveOwner {
  this_log,
  another_log,  // or the file is unreadable
  nobody,       // an older Bark made the folder, or it is not mounted
};

[[nodiscard]] Path archive_owner_file(const Path& topic_archive);
[[nodiscard]] ArchiveOwner owner_of_archive(const Path& log, const Path& topic_archive);

// Makes `log` the owner, durably, whoever it was before.
void set_archive_owner(const Path& log, const Path& topic_archive);

// Whether the partition's log may write a segment there: it is the owner, or nobody is and this log
// has archived every segment that the folder holds.
[[nodiscard]] bool may_write_archive(const PartitionPaths& paths, const Path& topic_archive);
// The same, and if so, takes the archive. Call it before writing there.
[[nodiscard]] bool claim_archive(const PartitionPaths& paths, const Path& topic_archive);

// For a log that is not the owner: "the archive /cold/ID belongs to the log /srv/live".
[[nodiscard]] std::string describe_archive_owner(const Path& log, const Path& topic_archive);
// "to make this log its owner, run ..."
[[nodiscard]] Message how_to_take_archive(std::string_view topic, const Path& topic_archive);

}  // namespace bark
