#pragma once

#include "group/offsets/group.hpp"
#include "process/input.hpp"

namespace bark {

// Moves the group forward past each envelope of the input, whenever that pauses and at its end. It
// works beside live members. A bad line throws, after those before it are committed.
void commit_envelopes(const Group& group, Input& input);

}  // namespace bark
