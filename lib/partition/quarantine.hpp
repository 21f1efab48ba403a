#pragma once

#include "os/file.hpp"
#include "partition/place.hpp"

namespace bark {

// Copies a range of a segment's file into the partition's quarantine/, durably, and returns the
// copy's path. The same bytes from the same place get the same name, so a second try adds nothing.
Path quarantine_bytes(const PartitionPlace& place, const File& segment, Range<FilePosition> range);

}  // namespace bark
