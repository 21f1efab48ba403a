#pragma once

#include "fs/file.hpp"
#include "partition/paths.hpp"

namespace bark {

// Copies a range of a segment's file into the partition's quarantine/, durably, and returns the
// copy's path. The same bytes from the same place get the same name, so a second try adds nothing.
Path quarantine_bytes(const PartitionPaths& paths, const File& segment, Range<FilePosition> range);

}  // namespace bark
