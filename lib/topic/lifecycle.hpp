#pragma once

#include <functional>
#include <optional>
#include <string>

#include "topic/topic.hpp"

// Making, changing and deleting topics. Each takes the directory's topics.lock, and commits with
// one replacement of topic.json. What a crash leaves half done, the next of them clears away.
namespace bark {

struct NewTopic {
  PartitionId partitions = 1;
  Settings settings;
  std::optional<std::string> schema;
};

enum class IfExists { fail, open };

Topic create_topic(const LogDirectory& directory, std::string_view name, const NewTopic& wanted,
                   IfExists if_exists);

// Calls `edit` on the topic as it is under the lock, and saves what it leaves in the file. It may
// change settings and add partitions.
Topic change_topic(const LogDirectory& directory, std::string_view name,
                   const std::function<void(const Topic&, TopicFile&)>& edit);

// Makes `archive_dir` with the permissions of the log, and in it the topic's folder with the
// topic's.
void make_topic_archive(const Topic& topic, const Path& archive_dir);

// For an `edit`: stores the next version of the topic's schema, which must compile.
void add_schema_version(const Topic& topic, TopicFile& file, std::string_view schema);

// Removes the topic with all of its records, archived ones too.
void delete_topic(const LogDirectory& directory, std::string_view name);

}  // namespace bark
