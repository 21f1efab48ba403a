#pragma once

#include <functional>

#include "partition/partition_log.hpp"
#include "record/batch_builder.hpp"

namespace bark {

// Takes a batch that has its base offset, and says whether more are wanted.
using BatchTaker = std::function<bool(Batch&)>;

// Hands out batches that cover all of a range of the log, with each record at its own offset and
// each batch starting where the one before it ended. The last may reach past the range. Those in
// files go as they are where they can; records from a cluster are compressed with `codec`.
void make_dense_batches(PartitionLog& log, OffsetRange range, Codec codec, const BatchTaker& take);

// Hands out empty batches that cover the range. False if they were not all wanted.
bool make_empty_batches(OffsetRange range, const BatchTaker& take);

}  // namespace bark
