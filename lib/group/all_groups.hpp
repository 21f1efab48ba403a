#pragma once

#include <map>

#include "group/lag.hpp"
#include "topic/log_directory.hpp"

namespace bark {

// The lag of every group, by name, in a directory of either kind; with `topic`, only in that one. A
// group that cannot be read is left out, with a warning.
[[nodiscard]] std::map<std::string, std::vector<PartitionLag>> describe_all_groups(
    const LogDirectory& directory, const std::optional<std::string>& topic = {});

}  // namespace bark
