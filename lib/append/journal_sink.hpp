#pragma once

#include <memory>

#include "append/sink.hpp"
#include "topic/topic.hpp"

// The sinks that write through the journal. Both store the position of the options' tracker, if
// there is one, exactly with the records before it.
namespace bark {

// Stages all records in one entry. flush() does nothing, and the first sync() appends them as one
// transaction. stored() counts them from the moment when the entry is decided.
[[nodiscard]] std::unique_ptr<Sink> open_atomic_sink(const Topic& topic,
                                                     const SinkOptions& options);

// Writes an entry for each flush, which therefore also syncs. It needs a tracker.
[[nodiscard]] std::unique_ptr<Sink> open_tracking_sink(const Topic& topic,
                                                       const SinkOptions& options);

}  // namespace bark
