#pragma once

#include <functional>
#include <string>

#include "topic/topic_repair.hpp"

// The operations on a topic that also involve its groups, which lib/topic does not know of.
namespace bark {

// Also finishes the chunks that are pending from the topic, and removes its groups' offsets.
void delete_topic_and_offsets(const LogDirectory& directory, const std::string& name,
                              const std::string& topic_id);

// Also finishes the topic's pending work, gives up unreadable journal entries, aborts orphaned
// transactions, and restricts the permissions of the groups' lock files.
void repair_topic_and_groups(const LogDirectory& directory, const std::string& name,
                             RepairMode mode,
                             const std::function<void(const RepairAction&)>& report);

}  // namespace bark
