#pragma once

#include <string>

#include "partition/paths.hpp"
#include "record/transaction.hpp"

// An orphan is a transaction that is open in a partition and has no journal entry, so that nothing
// will ever end it. That takes damage to the entry, or a partition copied without the journal.
namespace bark {

[[nodiscard]] TransactionStarts orphaned_transactions(const PartitionPaths& paths);
// A clause for a finding or a repair.
[[nodiscard]] std::string describe_orphan(std::int64_t producer_id, Offset start);
// The epoch of the producer's first batch at or after `start`, or 0 if none is left.
[[nodiscard]] std::int16_t epoch_of_transaction(const PartitionPaths& paths,
                                                std::int64_t producer_id, Offset start);

}  // namespace bark
