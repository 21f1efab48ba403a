#pragma once

#include <optional>
#include <string>

#include "partition/paths.hpp"

// The file `started` in a partition of a mirror's copy. That it exists says that the partition was
// started, which an end of 0 cannot. Its content only saves the work of comparing records.
namespace bark {

// Every record of the copy below `end` came from the source, or was compared with it.
struct MirrorCheckpoint {
  std::string source;  // its id, or else its place
  Offset end;
};

[[nodiscard]] bool is_marked_as_started(const PartitionPaths& copy);
// Durably.
void mark_as_started(const PartitionPaths& copy);

// Nothing if there is none, or if it is torn.
[[nodiscard]] std::optional<MirrorCheckpoint> load_mirror_checkpoint(const PartitionPaths& copy);
// Not durably. The copy must be durable up to the checkpoint's end.
void save_mirror_checkpoint(const PartitionPaths& copy, const MirrorCheckpoint& checkpoint);

}  // namespace bark
