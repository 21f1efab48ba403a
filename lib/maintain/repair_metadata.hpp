#pragma once

#include "maintain/repair.hpp"
#include "partition/state.hpp"

// The steps of repair_partition() that make a partition fit for a Maintenance, in their order.
namespace bark {

void mend_lock_files(const PartitionPaths& place, const RepairOptions& options);

// The caller holds maintain.lock for these two. Returns the state as it is afterwards.
PartitionState mend_state(const PartitionPaths& place, const RepairOptions& options);

// If the head does not tell where the log ends, this starts a new segment past every offset that
// may have been used. What is wrong with the old one is then a closed segment's damage.
void mend_head(const PartitionPaths& place, const PartitionState& state,
               const RepairOptions& options);

}  // namespace bark
