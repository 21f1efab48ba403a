#pragma once

#include "topic/topic.hpp"

namespace bark {

// Marks the topic as deleted and removes its files, or finishes an interrupted removal. It needs no
// free disk space. The caller holds LogDirectory::lock_topics().
void remove_topic(const Topic& topic);

}  // namespace bark
