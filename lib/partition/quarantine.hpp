#pragma once

#include "partition/paths.hpp"

namespace bark {

// Durably copies a range of a segment into the partition's quarantine/, and returns the copy's
// path. The name depends only on the source and the bytes, so a retry creates no second copy.
Path quarantine_bytes(const PartitionPaths& paths, const ByteSource& segment,
                      Range<FilePosition> range);

}  // namespace bark
