#pragma once

#include <string_view>

#include "topic/topic.hpp"

// Infers a topic from its other files when topic.json is lost. Nothing here writes or locks.
namespace bark {

// Whether topic.json is damaged, or is missing although the partitions have been written to. This
// is false for a topic that is being created or deleted.
[[nodiscard]] bool topic_file_is_lost(const LogDirectory& directory, std::string_view name);

// Returns a topic with default settings, and with the id, partitions and schemas that are found on
// disk. If no partition records the id, the topic gets a new one.
[[nodiscard]] Topic reconstruct_topic(const LogDirectory& directory, std::string_view name);

}  // namespace bark
