#pragma once

#include "maintain/repair.hpp"
#include "topic/log_directory.hpp"

namespace bark {

// Mends topic.json, then each partition as repair_partition() does. A partition that must not be
// mended unasked does not stop the others: its ErrorKind::damaged is thrown at the end. A
// topic.json that is rebuilt has no settings, and so gives no leave to delete.
void repair_topic(const LogDirectory& directory, std::string_view name, RepairMode mode,
                  const std::function<void(const RepairAction&)>& tell);

}  // namespace bark
