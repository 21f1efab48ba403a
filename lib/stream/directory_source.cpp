#include "stream/directory_source.hpp"

#include "partition/stored_log.hpp"
#include "stream/broker_source.hpp"
#include "stream/topic_changes.hpp"
#include "topic/name.hpp"
#include "topic/topic.hpp"

namespace bark {
namespace {

class StoredSource final : public Source {
 public:
  StoredSource(const LogDirectory& directory, ReadLevel level)
      : directory_(directory), level_(level), watch_(directory.reporter()), changes_(directory) {}

  [[nodiscard]] std::string name() const override { return directory_.path().native(); }
  std::vector<std::string> topic_names() override { return Topic::names_in(directory_); }

  std::vector<PartitionId> partitions(const std::string& topic) override {
    latest_ = Topic::find(directory_, topic);
    return partition_ids(latest_ ? latest_->partitions() : 0);
  }

  std::unique_ptr<PartitionLog> open(const std::string& topic, PartitionId id) override {
    if (!latest_ || latest_->name() != topic) latest_ = Topic::open(directory_, topic);
    return std::make_unique<StoredLog>(latest_->place(id), level_, directory_.reporter());
  }

  bool topics_may_have_changed() override { return changes_.poll(); }

  void watch(const PartitionLog& log, std::size_t token) override {
    watch_.add(directory_.path() / PartitionName{log.topic(), log.id()}.folder(), token);
  }
  void unwatch(std::size_t token) override { watch_.remove(token); }
  Changes wait(Clock::time_point deadline, const Output* output) override {
    return watch_.wait(deadline, output);
  }
  void add_rechecks(Changes& changes) override { watch_.add_rechecks(changes); }
  [[nodiscard]] Reporter* reporter() const override { return &directory_.reporter(); }

 private:
  LogDirectory directory_;
  ReadLevel level_;
  Watch watch_;
  TopicChanges changes_;
  std::optional<Topic> latest_;  // spares reading topic.json once for each partition
};

}  // namespace

std::unique_ptr<Source> open_directory_source(const LogDirectory& directory, ReadLevel level) {
  if (directory.kind() == DirectoryKind::foreign) {
    return std::make_unique<BrokerSource>(directory, level);
  }
  return std::make_unique<StoredSource>(directory, level);
}

}  // namespace bark
