#pragma once

#include "base/reporter.hpp"
#include "partition/partition_log.hpp"

namespace bark {

// What a reader does when retention has removed offsets that it wants. Skipping reports a warning.
enum class Gaps { fail, skip };

// Whether an offset belongs to a group that the user can reset. If so, its errors have that hint.
enum class Resettable { no, yes };

// The ErrorCode::offset_out_of_range for an offset outside the log's bounds.
[[nodiscard]] Error out_of_range_error(const PartitionLog& log, Offset offset,
                                       Resettable resettable = Resettable::no);

// Returns where a reader that wants `offset` goes on: there, or at the log's start if it skips a
// gap. Throws out_of_range_error() for any other offset outside the bounds.
[[nodiscard]] Offset checked_start(const PartitionLog& log, Offset offset, Gaps gaps,
                                   Reporter& reporter, Resettable resettable = Resettable::no);

// Warns if compaction has dropped a tombstone that a reader that resumes at `offset` has not seen.
void warn_of_missed_deletes(const PartitionLog& log, Offset offset, Reporter& reporter);

}  // namespace bark
