#pragma once

#include <optional>
#include <string>
#include <vector>

#include "partition/appender.hpp"
#include "topic/log_directory.hpp"
#include "topic/topic_file.hpp"

namespace bark {

// A snapshot of a topic in a Bark directory, as of its opening or last refresh(). As with
// LogDirectory, each thread needs its own copy.
class Topic {
 public:
  Topic(LogDirectory directory, std::string name, TopicFile file);

  // If the topic is missing, find() returns nullopt and open() throws.
  [[nodiscard]] static std::optional<Topic> find(const LogDirectory& directory,
                                                 std::string_view name);
  [[nodiscard]] static Topic open(const LogDirectory& directory, std::string_view name);
  // Sorted. This includes topics whose topic.json is damaged.
  [[nodiscard]] static std::vector<std::string> names_in(const LogDirectory& directory);

  [[nodiscard]] const LogDirectory& directory() const { return directory_; }
  [[nodiscard]] const Context& context() const { return directory_.context(); }
  [[nodiscard]] Reporter& reporter() const { return context().reporter; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const TopicFile& file() const { return file_; }
  [[nodiscard]] const std::string& id() const { return file_.id; }
  [[nodiscard]] PartitionId partitions() const { return file_.partitions; }
  [[nodiscard]] const Settings& settings() const { return file_.settings; }

  // Throws ErrorKind::not_found for a partition that the topic does not have.
  [[nodiscard]] PartitionPaths paths(PartitionId id) const;
  // Empty if archive.dir is not set.
  [[nodiscard]] Path archive_dir() const;
  // See PartitionPaths::failed_sync_marker.
  [[nodiscard]] Path failed_sync_marker() const;
  [[nodiscard]] AppendOptions append_options() const;

  // The newest version, or 0 if the topic has no schema.
  [[nodiscard]] int schema_version() const { return static_cast<int>(file_.schemas.size()); }
  [[nodiscard]] Path schema_path(int version) const;
  // Throws ErrorKind::damaged if the file has changed since it was registered.
  [[nodiscard]] std::string schema_text(int version) const;

  // Reloads topic.json, and returns whether it has changed. Throws if the topic was deleted.
  bool refresh();

  // Checks that the directory is writable, and makes topic.json durable. Call this before storing
  // records or offsets, and again whenever refresh() returns true.
  void prepare_to_write() const;

 private:
  LogDirectory directory_;
  std::string name_;
  TopicFile file_;
  std::string text_;  // of topic.json, at the last refresh
};

[[nodiscard]] Path topic_file_path(const LogDirectory& directory, std::string_view name);
// Returns nullopt if the file is missing. Unlike Topic::find(), it returns a deleted topic's file.
[[nodiscard]] std::optional<TopicFile> load_topic_file(const LogDirectory& directory,
                                                       std::string_view name);
// Atomic and durable. The caller holds LogDirectory::lock_topics().
void save_topic_file(const LogDirectory& directory, std::string_view name, const TopicFile& file);
// Sets the deleted flag in topic.json, or on a full disk renames the file instead. Returns the path
// that holds the mark. The caller holds lock_topics(), and syncs the folder.
Path mark_topic_as_deleted(const LogDirectory& directory, std::string_view name, TopicFile file);

}  // namespace bark
