#pragma once

#include <memory>

#include "stream/source.hpp"
#include "stream/topic_changes.hpp"
#include "topic/log_directory.hpp"

namespace bark {

// Watching works alike in Bark's directory and a broker's: both have a folder for each partition.
class DirectorySource : public Source {
 public:
  DirectorySource(const LogDirectory& directory, ReadLevel level)
      : Source(directory.context()), directory_(directory), level_(level) {}

  [[nodiscard]] std::string name() const override { return directory_.path().native(); }
  bool topics_may_have_changed() override { return changes_.poll(); }
  void watch(const PartitionLog& log, std::size_t token) override;
  void unwatch(std::size_t token) override { watch_.remove(token); }
  Wait prepare_wait() override { return watch_.prepare_wait(); }
  Changes collect_changes(bool is_readable) override { return watch_.collect_changes(is_readable); }
  void add_rechecks(Changes& changes) override { watch_.add_rechecks(changes); }

 protected:
  [[nodiscard]] const LogDirectory& directory() const { return directory_; }
  [[nodiscard]] ReadLevel level() const { return level_; }

 private:
  LogDirectory directory_;
  ReadLevel level_;
  Watch watch_{context()};
  TopicChanges changes_{directory_};
};

// Opens either kind of directory.
[[nodiscard]] std::unique_ptr<Source> open_directory_source(const LogDirectory& directory,
                                                            ReadLevel level);

}  // namespace bark
