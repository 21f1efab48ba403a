#pragma once

#include "group/offsets/group.hpp"
#include "process/input.hpp"

namespace bark {

// Moves the group's offsets past the records whose envelopes are in `input`. It commits whenever
// the input pauses or ends, and works beside live members. A bad line throws, after the lines
// before it are committed.
void commit_envelopes(const Group& group, Input& input);

}  // namespace bark
