#pragma once

#include <string>

#include "base/message.hpp"
#include "partition/paths.hpp"

// Decides which log directory may change a topic's folder in the archive. A copy of a log has the
// original's topic ids and settings, so the folder's `owner` file records something that a copy
// does not inherit: the inode number and birth time of the log's .bark folder. Both survive a
// rename and a reboot. The device number may not, so it is not stored.
//
// `log` is the log directory, and `topic_archive` is ARCHIVE/TOPIC-ID.
namespace bark {

inline constexpr std::string_view archive_owner_name = "owner";

enum class ArchiveOwner {
  this_log,
  another_log,  // or the file is unreadable
  nobody,       // an older Bark made the folder, or it is not mounted
};

[[nodiscard]] ArchiveOwner owner_of_archive(const Path& log, const Path& topic_archive);

// Durably makes `log` the owner, in place of any other.
void set_archive_owner(const Path& log, const Path& topic_archive);

// Returns whether the partition's log may write there: either it is the owner, or there is no owner
// and this log has archived every segment in the folder.
[[nodiscard]] bool may_write_archive(const PartitionPaths& paths, const Path& topic_archive);
// Makes that check, and becomes the owner if it passes. Call this before writing there.
[[nodiscard]] bool claim_archive(const PartitionPaths& paths, const Path& topic_archive);

// Returns text such as "the archive /cold/ID belongs to the log /srv/live".
[[nodiscard]] std::string describe_archive_owner(const Path& log, const Path& topic_archive);
[[nodiscard]] Message archive_ownership_hint(std::string_view topic, const Path& topic_archive);

}  // namespace bark
