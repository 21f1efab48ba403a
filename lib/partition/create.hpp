#pragma once

#include "partition/paths.hpp"

namespace bark {

// Creates the folder and files of an empty partition. The folder must not exist. Everything is
// durable except the folder's own name, so the caller syncs its parent. Permissions are copied from
// the partition `sibling`, or follow the umask if that is null.
void create_partition(const PartitionPaths& paths, const PartitionPaths* sibling = nullptr);

}  // namespace bark
