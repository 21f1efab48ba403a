#pragma once

#include <optional>
#include <string>

#include "partition/paths.hpp"

// The file `started` in each partition of a copy. Its existence says that mirroring has started,
// which a log end offset of 0 cannot. Its content is a cache that avoids comparing records again.
namespace bark {

// Every record of the copy below `end` came from the source, or was compared with it.
struct MirrorCheckpoint {
  std::string source;  // the source's id, or else its location
  Offset end;
};

[[nodiscard]] bool is_marked_as_started(const PartitionPaths& copy);
// Syncs the marker.
void mark_as_started(const PartitionPaths& copy);

// Returns nullopt if the checkpoint is missing or torn.
[[nodiscard]] std::optional<MirrorCheckpoint> load_mirror_checkpoint(const PartitionPaths& copy);
// Does not sync. The copy must already be durable up to the checkpoint's end.
void save_mirror_checkpoint(const PartitionPaths& copy, const MirrorCheckpoint& checkpoint);

}  // namespace bark
