#pragma once

#include "append/sink.hpp"
#include "append/topic_appenders.hpp"

// Conditional appends, which throw ErrorKind::conflict unless an expectation holds under the append
// lock. A key is searched for without the lock; under it, only the records that arrived meanwhile
// are read. An empty batch checks the expectation and appends nothing.
namespace bark {

// Called with no lock held, once the partition is chosen and the batch may be appended to it.
using BeforeAppend = std::function<void(PartitionId)>;

// Checks the expectation against this partition alone.
void append_expecting(TopicAppenders& appenders, PartitionId partition, Batch& batch,
                      const Expectation& expectation, const BeforeAppend& before_append);

// For a key whose partition may have changed when partitions were added. The batch goes to the
// partition with the key's newest record, so that the key's offsets keep rising and competing
// writers take the same lock. Returns that partition.
PartitionId append_expecting_key(TopicAppenders& appenders, Batch& batch, std::string_view key,
                                 std::optional<Offset> expected, const BeforeAppend& before_append);

// Throws unless the expectation would hold for a new, empty topic.
void check_holds_for_new_topic(std::string_view topic, const Expectation& expectation);

}  // namespace bark
