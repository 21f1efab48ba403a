#pragma once

#include "partition/paths.hpp"

namespace bark {

// Makes the folder of an empty partition that starts at offset 0, with its lock files. All of it is
// durable but the folder's own name: the caller syncs the folder above. The folder must be new.
// It gets the permissions of the partition `sibling`, or with none, follows the umask.
void create_partition(const PartitionPaths& paths, const PartitionPaths* sibling = nullptr);

}  // namespace bark
