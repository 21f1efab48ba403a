#pragma once

#include <optional>
#include <string>
#include <vector>

#include "partition/appender.hpp"
#include "topic/log_directory.hpp"
#include "topic/topic_file.hpp"

namespace bark {

// A topic in a directory of ours, as it was when it was opened or last refreshed.
class Topic {
 public:
  Topic(LogDirectory directory, std::string name, TopicFile file);

  // Nothing if there is no such topic. Neither lists the directory.
  [[nodiscard]] static std::optional<Topic> find(const LogDirectory& directory,
                                                 std::string_view name);
  [[nodiscard]] static Topic open(const LogDirectory& directory, std::string_view name);
  // Sorted. A topic whose topic.json is damaged is among them.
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
  [[nodiscard]] PartitionPaths place(PartitionId id) const { return paths(id); }  // Deprecated.
  // See PartitionPaths.
  // From the setting archive.dir. Empty if that is not set.
  [[nodiscard]] Path archive_dir() const {
    return directory().context().path(std::string(settings().archive_dir()));
  }
  [[nodiscard]] Path failed_sync_marker() const;
  [[nodiscard]] AppendOptions append_options() const;

  // How many versions of a schema there are.
  [[nodiscard]] int schema_version() const { return static_cast<int>(file_.schemas.size()); }
  [[nodiscard]] Path schema_path(int version) const;
  // Throws ErrorKind::damaged if the file is not as it was registered.
  [[nodiscard]] std::string schema_text(int version) const;

  // Reads topic.json again if it has changed, and says so. Throws if the topic was deleted.
  bool refresh();

  // Checks that the directory may be written, and that the topic's existence is durable. Whoever
  // stores records or offsets calls this first, and again after a refresh that found a change.
  void prepare_to_write() const;

 private:
  LogDirectory directory_;
  std::string name_;
  TopicFile file_;
  std::string text_;  // of topic.json, at the last refresh
};

[[nodiscard]] Path topic_file_path(const LogDirectory& directory, std::string_view name);
// Nothing if the topic has no such file. It may be marked as deleted.
[[nodiscard]] std::optional<TopicFile> load_topic_file(const LogDirectory& directory,
                                                       std::string_view name);
// Durably. The caller holds the directory's lock_topics().
void save_topic_file(const LogDirectory& directory, std::string_view name, const TopicFile& file);
// Marks topic.json, unless it is marked already, and returns the file that holds the mark. On a
// full disk that is topic.json under another name. The caller holds lock_topics(), and syncs the
// folder.
Path mark_topic_as_deleted(const LogDirectory& directory, std::string_view name, TopicFile file);

}  // namespace bark
