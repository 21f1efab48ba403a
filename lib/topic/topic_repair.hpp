#pragma once

#include "maintain/repair.hpp"
#include "topic/log_directory.hpp"

namespace bark {

// Repairs topic.json, and then calls repair_partition() for each partition. A partition that cannot
// be repaired does not stop the others: its ErrorKind::damaged is thrown at the end. A rebuilt
// topic.json has default settings, so retention deletes nothing.
void repair_topic(const LogDirectory& directory, std::string_view name, RepairMode mode,
                  const std::function<void(const RepairAction&)>& report);

}  // namespace bark
