#pragma once

#include "append/sink.hpp"
#include "append/topic_appenders.hpp"

// Appends that happen only if an expectation holds at that instant, and otherwise throw
// ErrorKind::conflict. A key is searched for without the append lock; under it, only the few
// records that came meanwhile are read. A batch with no records is not appended.
namespace bark {

// The expectation is about this partition alone.
void append_expecting(TopicAppenders& appenders, PartitionId partition, Batch& batch,
                      const Expectation& expectation);

// For a key that the partitioner places, and that may have been placed elsewhere before partitions
// were added. The batch goes to the partition that has the key's newest record, so the key's
// offsets keep rising and two writers with one expectation meet at one lock. Returns that
// partition.
PartitionId append_expecting_key(TopicAppenders& appenders, Batch& batch, std::string_view key,
                                 std::optional<Offset> expected);

// Throws unless the expectation would hold for a new, empty topic.
void check_holds_for_new_topic(std::string_view topic, const Expectation& expectation);

}  // namespace bark
