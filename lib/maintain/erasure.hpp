#pragma once

#include <functional>
#include <vector>

#include "maintain/maintenance.hpp"
#include "maintain/offset_set.hpp"

// Removing chosen records from the disk, whatever the topic's policy.
namespace bark {

struct ErasureTest {
  BatchPrefilter may_match;
  std::function<bool(const Record&)> matches;
  bool warns = true;  // of archived segments that cannot be searched
};

struct Erasure {
  OffsetSet erased;           // trimmed records among them, if their bytes were still there
  std::vector<Path> remains;  // in quarantine/ or in the archive, and may hold a matching record
};

// Rewrites each local segment that holds a match, the active one included. `result` is kept up to
// date, and so tells what went before a throw.
void erase_records(Maintenance& job, const ErasureTest& test, Erasure& result);

// What erase_records() would do. It takes no lock and writes nothing.
void preview_erasure(const PartitionPaths& paths, const ErasureTest& test, Erasure& result);

}  // namespace bark
