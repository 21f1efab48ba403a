#pragma once

#include <cstdint>
#include <set>

#include "topic/log_directory.hpp"

namespace bark {

// The producer ids of the pipes, in all groups, that have a chunk pending. No power cut can make a
// chunk that is left out pending again. It needs no room on the disk.
[[nodiscard]] std::set<std::int64_t> pending_producers(const LogDirectory& directory);

}  // namespace bark
