#pragma once

#include "maintain/maintenance.hpp"

// The second tier: closed segments under ARCHIVE/TOPIC-ID/PARTITION/. A topic's folder there is
// made only when a user names the archive. No job makes it, so that the empty mount point of
// an archive that is not mounted is never filled.
namespace bark {

[[nodiscard]] Path archive_of_topic(const Path& archive_dir, std::string_view topic_id);
// Empty if `archive_dir` is.
[[nodiscard]] Path archive_of_partition(const PartitionPlace& place, const Path& archive_dir);
// Makes the topic's folder, durably, and `archive_dir` if need be, but nothing above it.
void make_archive(const Path& archive_dir, std::string_view topic_id);

// Throws unless `archive_dir` is fit to be the partition's archive: it must hold all of the
// segments that were archived. An empty path stands for no archive.
void check_archive_holds_all(const PartitionPlace& place, const PartitionState& state,
                             const Path& archive_dir);

// The same check, and then readers are sent there. The topic's folder must exist.
void use_archive(Maintenance& job, const Path& archive_dir);

// Throws if the partition has archived segments, and they cannot be reached.
void require_archive(const Maintenance& job);

// Moves the oldest local segment, which is closed and holds `range`, to the archive in use. Throws,
// and moves nothing, if the copy does not read back whole.
void archive_segment(Maintenance& job, OffsetRange range);

// Removes from the archive what is no part of the log: segments below its start, and copies that
// were cut short. Does nothing if the archive cannot be reached.
void tidy_archive(const Maintenance& job);

}  // namespace bark
