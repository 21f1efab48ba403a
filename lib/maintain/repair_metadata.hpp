#pragma once

#include "maintain/repair.hpp"
#include "partition/state.hpp"

// The steps of repair_partition() that make a partition fit for a Maintenance, in their order.
namespace bark {

void repair_lock_files(const PartitionPaths& paths, const RepairOptions& options);

// The caller holds maintain.lock for these two. Returns the state as it is afterwards.
PartitionState repair_state(const PartitionPaths& paths, const RepairOptions& options);

// If the head does not tell where the log ends, this starts a new segment past every offset that
// may have been used. What is wrong with the old one is then a closed segment's damage.
void repair_checkpoint(const PartitionPaths& paths, const PartitionState& state,
                       const RepairOptions& options);

}  // namespace bark
