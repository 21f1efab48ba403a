#pragma once

#include <vector>

#include "partition/end_checkpoint.hpp"
#include "partition/state.hpp"
#include "segment/segment_check.hpp"

// What a partition should hold, for those who check it. These work on a damaged one, take no lock
// and write nothing.
namespace bark {

// Nothing if it is missing or unreadable. Throws ErrorKind::not_found if the topic was deleted.
[[nodiscard]] std::optional<PartitionState> load_state_if_intact(const PartitionPaths& paths);

// The best that the files can tell of a state that is lost. `archive` is the partition's folder in
// the archive, or empty.
[[nodiscard]] PartitionState guess_state(const PartitionPaths& paths, const Path& archive);

// Whether a merge is under way whose first file is too damaged to tell if it was committed.
[[nodiscard]] bool merge_is_damaged(const PartitionPaths& paths, const PartitionState& state);

// For a finding about a file of metadata that could not be loaded.
[[nodiscard]] std::string why_unusable(const Path& file);

struct PartitionLayout {
  // They cover the log with no gap, oldest first, also where files are missing. Never empty.
  std::vector<ExpectedSegment> segments;
  std::optional<EndCheckpoint> head;  // as stored, unless it is unreadable

  // Whether the head fails to tell where the last segment ends.
  [[nodiscard]] bool end_is_in_doubt() const {
    return segments.back().end.known == EndKnown::at_least;
  }
};

[[nodiscard]] PartitionLayout find_layout(const PartitionPaths& paths, const PartitionState& state);

}  // namespace bark
