#pragma once

#include <memory>

#include "group/membership/join_options.hpp"
#include "group/membership/membership.hpp"
#include "group/offsets/group.hpp"

namespace bark {

// Joins a group in a directory, and creates the group if it is missing.
[[nodiscard]] std::unique_ptr<Membership> join_group(const Group& group, JoinOptions options);

}  // namespace bark
