#pragma once

#include <span>

#include "maintain/maintenance.hpp"

// The second tier: closed segments under ARCHIVE/TOPIC-ID/PARTITION/. A topic's folder there is
// made only when a user names the archive. No job makes it, so that the empty mount point of
// an archive that is not mounted is never filled. Any copy of the log may read the folder, and only
// its owner changes it: see archive_owner.hpp.
namespace bark {

[[nodiscard]] Path archive_of_topic(const Path& archive_dir, std::string_view topic_id);
// Empty if `archive_dir` is.
[[nodiscard]] Path archive_of_partition(const PartitionPaths& paths, const Path& archive_dir);
// Makes the topic's folder, durably, and `archive_dir` if need be, but nothing above it. The log
// directory `log` becomes the folder's owner.
void make_archive(const Path& log, const Path& archive_dir, std::string_view topic_id,
                  const Path& archive_model = {}, const Path& topic_model = {});

// Throws unless `archive_dir` is fit to be the partition's archive: a new one must hold all of the
// segments that were archived. An empty path stands for no archive.
void check_archive_holds_all(const PartitionPaths& paths, const PartitionState& state,
                             const Path& archive_dir);

// The same check, and then readers are sent there. The topic's folder must exist.
void use_archive(Maintenance& job, const Path& archive_dir);

// Whether the partition's archive is known to be mounted, whichever segments it still holds.
[[nodiscard]] bool archive_is_mounted(const PartitionState& state);
// The base of its first file, or the local start if it has none below that.
[[nodiscard]] Offset first_in_archive(const PartitionState& state);
// Throws if the partition has archived segments, and the first of them is not there.
void require_archive(const PartitionPaths& paths, const PartitionState& state);

// Moves the oldest local segments, which are closed and hold these adjacent ranges, to the archive
// in use, and calls `done` with the index of each. Throws, and leaves a segment where it is, if
// this log may not write there, or the copy does not read back whole.
void archive_segments(Maintenance& job, std::span<const OffsetRange> ranges,
                      const std::function<void(std::size_t)>& done);

// Removes from the archive what is no part of the log: segments below its start, and copies that
// were cut short. Does nothing if the archive cannot be reached, or this log is not its owner.
void prune_archive(const Maintenance& job);
// Whether there are such segments.
[[nodiscard]] bool archive_needs_pruning(const PartitionPaths& paths, const PartitionState& state);

// Where archiving moves the segments that another copy of the log had archived at the same offsets.
[[nodiscard]] Path archive_quarantine(const PartitionState& state);

// For deleting a topic: first for each partition, under its maintain.lock, and then for the topic.
// An archive that this log does not own stays as it is, and the second warns of that.
void remove_partition_archive(const PartitionPaths& paths);
void remove_topic_archive(const Path& log, const Path& topic_archive);
inline void remove_partition_archive(const PartitionPaths& p, Reporter&) {
  remove_partition_archive(p);
}  // OLD
inline void remove_topic_archive(const Path& l, const Path& a, Reporter&) {
  remove_topic_archive(l, a);
}  // OLD

}  // namespace bark
