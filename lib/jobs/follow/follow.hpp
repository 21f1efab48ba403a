#pragma once

#include "jobs/follow/file_patterns.hpp"
#include "jobs/follow/follow_tracker.hpp"
#include "jobs/produce/produce.hpp"
#include "topic/topic.hpp"

namespace bark {

struct FollowOptions {
  std::vector<FilePattern> patterns;
  bool from_end = false;            // on a pattern's first run
  std::optional<Duration> timeout;  // with no new record
  bool skip_missing = false;
};

// Appends the lines of the matching files to `topic` as they are written, each exactly once, until
// it is cancelled or times out. `tracker` must be that of the sink. The files and values of
// `produce` are not used.
void follow_files(const FollowOptions& options, const ProduceOptions& produce, const Topic& topic,
                  const InputDestinations& destinations, FollowTracker& tracker);

}  // namespace bark
