#pragma once

#include <optional>

#include "jobs/mirror/target.hpp"
#include "partition/stored_log.hpp"

// Whether a copy in a directory is still a true beginning of its source.
namespace bark {

// Throws ErrorKind::conflict if the source has another record at the offset of one of the copy's in
// `unverified`, which ends where the copy does. The copy's last records are compared in any case,
// since the source may have been restored from a backup. Returns how many of the copy's records in
// `unverified` the source does not have, and so could not confirm.
std::int64_t compare_with_source(const MirroredPartition& lane, StoredLog& copy,
                                 OffsetRange unverified);

// Looks out for a tombstone that the source drops before it is copied, which would leave a deleted
// key alive in the copy.
class DeleteWatch {
 public:
  // Call before a batch with unused offsets is appended at `end`, the end of `copy`: if a tombstone
  // is missing, then from such a batch. Throws ErrorKind::conflict, or warns if gaps may be
  // skipped.
  void check(const MirroredPartition& lane, const PartitionPaths& copy, Offset end);

 private:
  std::optional<std::int64_t> cleared_;  // the source's count of rewrites when all was last well
};

}  // namespace bark
