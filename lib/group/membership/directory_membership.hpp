#pragma once

#include <memory>

#include "group/membership/join_options.hpp"
#include "group/membership/membership.hpp"
#include "group/offsets/group.hpp"

namespace bark {

// Joins a group in a directory, and makes it if need be. There is no coordinator: each member works
// out its own quota from who is alive, and locks decide who owns a partition.
[[nodiscard]] std::unique_ptr<Membership> join_group(const Group& group, JoinOptions options);

}  // namespace bark
