#pragma once

#include <string_view>

#include "topic/topic.hpp"

// What can be told of a topic without its topic.json. Nothing here writes or locks.
namespace bark {

// Whether that file is damaged, or is missing though the topic's partitions have been written to.
// A topic that is being made or deleted has not lost it.
[[nodiscard]] bool topic_file_is_lost(const LogDirectory& directory, std::string_view name);

// The topic with the id that its partitions have, as many partitions as have folders, the schemas
// that are there, and no settings. If no partition tells the id, it has a new one.
[[nodiscard]] Topic topic_from_remains(const LogDirectory& directory, std::string_view name);

}  // namespace bark
