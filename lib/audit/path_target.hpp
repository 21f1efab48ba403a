#pragma once

#include <string_view>

#include "audit/topic_view.hpp"

// Classifies and opens a file or folder that a user names in place of a topic.
namespace bark {

enum class PathKind { log_directory, partition, log, offset_index, time_index, abort_index };

// An operand is a path, not a topic, if it has a slash or is named like a segment's file.
[[nodiscard]] bool is_path_operand(std::string_view operand);

// A KRaft snapshot holds batches as a .log file does: OFFSET-EPOCH.checkpoint, or
// bootstrap.checkpoint.
[[nodiscard]] bool is_kraft_snapshot(std::string_view name);

// Classifies a file by its name, ignoring .deleted, .swap and .cleaned. Throws if the path is
// missing or of an unknown kind.
[[nodiscard]] PathKind kind_of_path(const Path& path);

// Opens a partition's folder (Bark's or a broker's) or one .log file as a topic of one partition. A
// folder takes its log start offset from the enclosing directory. A file is shown whole.
[[nodiscard]] TopicView view_of_path(const Path& path);

// Identifies a broker's partition folder, even one that was renamed for deletion or a move.
[[nodiscard]] BrokerPartitionPaths broker_paths_of(const Path& folder);

}  // namespace bark
