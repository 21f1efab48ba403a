#pragma once

#include <vector>

#include "partition/end_checkpoint.hpp"
#include "partition/state.hpp"
#include "segment/segment_check.hpp"

// Works out what a partition should contain, for verification and repair. These functions accept a
// damaged partition, take no lock and write nothing.
namespace bark {

// Returns nullopt if the state is missing or unreadable. Throws if the topic was deleted.
[[nodiscard]] std::optional<PartitionState> load_state_if_intact(const PartitionPaths& paths);

// Reconstructs a lost state from the segments, as far as possible. `archive` is the partition's
// location in the archive, or empty.
[[nodiscard]] PartitionState guess_state(const PartitionPaths& paths, const Path& archive);

// Returns whether a merge's first segment is too damaged to show if the merge was committed.
[[nodiscard]] bool merge_is_damaged(const PartitionPaths& paths, const PartitionState& state);

// Describes a metadata file that could not be loaded.
[[nodiscard]] std::string why_unusable(const Path& file);

struct PartitionLayout {
  // The segments cover the log with no gap, oldest first, even if files are missing. Never empty.
  std::vector<ExpectedSegment> segments;
  std::optional<EndCheckpoint> head;  // as stored, unless it is unreadable

  // Returns whether the checkpoint fails to show where the last segment ends.
  [[nodiscard]] bool end_is_in_doubt() const {
    return segments.back().end.known == EndKnown::at_least;
  }
};

[[nodiscard]] PartitionLayout find_layout(const PartitionPaths& paths, const PartitionState& state);

}  // namespace bark
