#pragma once

#include "topic/append_types.hpp"
#include "topic/topic_appenders.hpp"

namespace bark {

// Appends the batch only if the expectation holds at that instant, and otherwise throws
// Fault::conflict. A key is searched for without the append lock; under it, only the few records
// that came meanwhile are read. A batch with no records is not appended.
void append_expecting(TopicAppenders& appenders, PartitionId partition, Batch& batch,
                      const Expectation& expectation);

}  // namespace bark
