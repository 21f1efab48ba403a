#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "jobs/read/read.hpp"
#include "kafka/cluster_config.hpp"
#include "topic/log_directory.hpp"

namespace bark {

using MirrorEndpoint = std::variant<LogDirectory, ClusterConfig>;

struct MirrorOptions {
  std::vector<std::string> topics;  // names and globs
  std::optional<Position> from;     // for a partition that has never been copied
  Gaps gaps = Gaps::fail;           // when the source has dropped what the copy still needs
  AtEnd at_end = AtEnd::stop;
};

// Copies topics from where their copies left off, and returns how many records that were. They are
// durable when it returns, which it does early once a signal has asked us to stop. Throws
// ErrorKind::conflict if a copy can no longer follow its source. At most one place is a cluster.
std::int64_t mirror(const MirrorEndpoint& source, const MirrorEndpoint& target,
                    const MirrorOptions& options, Reporter& reporter);

}  // namespace bark
