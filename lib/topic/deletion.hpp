#pragma once

#include "topic/topic.hpp"

namespace bark {

// Marks the topic as deleted and removes its files, or finishes a removal that was cut short. It
// needs no free space. The caller holds the directory's lock_topics().
void remove_topic(const Topic& topic);

}  // namespace bark
