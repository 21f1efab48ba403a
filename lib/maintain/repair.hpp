#pragma once

#include <functional>
#include <optional>
#include <string>

#include "partition/paths.hpp"

namespace bark {

// One problem, and what repair does about it.
struct RepairAction {
  std::optional<PartitionId> partition;
  Path file;
  std::optional<FilePosition> byte;
  OffsetRange lost;     // offsets whose records cannot be recovered; may be empty
  std::string problem;  // "it is missing"
  Message action;       // "rebuild it from the segments"
};

enum class RepairMode { mend, dry_run };

struct RepairOptions {
  RepairMode mode = RepairMode::mend;
  Path archive_dir;                               // empty if there is none
  std::function<void(const RepairAction&)> tell;  // called before each repair is made
};

// Repairs the partition so that it verifies. Every valid batch is kept, bad bytes go to
// quarantine/, lost offsets are covered with empty batches and recorded in the state, and the end
// offset never decreases. It may be interrupted and rerun, and may run beside producers and
// readers. A dry run takes no lock and writes nothing. Throws ErrorKind::damaged for a problem that
// needs the user.
void repair_partition(const PartitionPaths& paths, const RepairOptions& options);

}  // namespace bark
