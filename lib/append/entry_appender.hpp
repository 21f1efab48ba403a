#pragma once

#include <map>
#include <set>
#include <span>

#include "append/topic_appenders.hpp"
#include "journal/entry.hpp"

namespace bark {

// Does the part of a journal entry's work that concerns topics: it appends the batches, writes the
// markers and sets the inputs' positions. A group's offsets are left to the caller. Use from one
// thread at a time, and not again after a throw.
class EntryAppender {
 public:
  using OnStored = std::function<void(std::size_t part, const Batch&)>;

  explicit EntryAppender(LogDirectory directory) : directory_(std::move(directory)) {}

  // Opens the topic, or updates its settings.
  TopicAppenders& use(const Topic& topic);

  // For the entry's writer, which knows that none of it is appended yet.
  void append_all(JournalEntry& entry, const OnStored& on_stored = {});
  // For any other process, which has locked these parts. It appends what the log lacks of them.
  void append_missing(JournalEntry& entry, std::span<const std::size_t> parts);
  // As append_missing() for all parts, and also sets the inputs' positions.
  void finish(JournalEntry& entry);
  // `stored` is how many of the entry's records are durable in the log.
  void set_positions(const JournalEntry& entry, std::int64_t stored);

  // The topics that were found deleted. Their parts are dropped.
  [[nodiscard]] const std::set<std::string>& deleted_topics() const { return deleted_names_; }
  [[nodiscard]] bool dropped_all_parts(const JournalEntry& entry) const;

 private:
  // Calls `work`, unless the topic is deleted before or meanwhile.
  void with_topic(const TopicRef& topic, const std::function<void(TopicAppenders&)>& work);
  void sync(const JournalEntry& entry, std::span<const std::size_t> parts);
  void sync_and_write_markers(const JournalEntry& entry, std::span<const std::size_t> parts);

  LogDirectory directory_;
  std::map<std::string, TopicAppenders> topics_;  // by id
  std::set<std::string> deleted_ids_;
  std::set<std::string> deleted_names_;
};

// Returns how many of the part's records have reached the log, including those that maintenance
// has since removed. The partition must have been recovered.
[[nodiscard]] std::int64_t count_appended(const PartitionPaths& paths, std::int64_t producer_id,
                                          const EntryPart& part);

}  // namespace bark
