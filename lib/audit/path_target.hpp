#pragma once

#include <string_view>

#include "audit/topic_view.hpp"

// What `bark inspect PATH` is asked to look at.
namespace bark {

enum class PathKind { log_directory, partition, log, offset_index, time_index, abort_index };

// Whether an operand is a path and no topic: it has a slash, or is named like a segment's file.
[[nodiscard]] bool is_path_operand(std::string_view operand);

// A KRaft snapshot holds batches as a .log file does: OFFSET-EPOCH.checkpoint, or
// bootstrap.checkpoint.
[[nodiscard]] bool is_kraft_snapshot(std::string_view name);

// A file goes by its name, less any .deleted, .swap or .cleaned. Throws if the path is missing or
// of no kind.
[[nodiscard]] PathKind kind_of_path(const Path& path);

// A partition's folder of either kind, or one .log file, as a topic of one partition. A folder gets
// its log start from the directory around it; a file is shown whole.
[[nodiscard]] TopicView view_of_path(const Path& path, Reporter& reporter);

// Where a broker's folder stands, also one that is being deleted or moved.
[[nodiscard]] BrokerPartitionPaths broker_place_of(const Path& folder, Reporter& reporter);

}  // namespace bark
