#pragma once

#include <map>
#include <memory>
#include <set>

#include "foreign/broker_log.hpp"
#include "stream/source.hpp"
#include "stream/topic_changes.hpp"
#include "topic/log_directory.hpp"

namespace bark {

// A broker's directory. Folders that are being deleted or moved, and strays, are no part of it.
class BrokerSource final : public Source {
 public:
  BrokerSource(const LogDirectory& directory, ReadLevel level);

  [[nodiscard]] std::string name() const override { return root_->path().native(); }
  // Without KRaft's own log, which is no topic, though it can be asked for by name.
  [[nodiscard]] std::vector<std::string> topic_names() override;
  [[nodiscard]] std::vector<PartitionId> partitions(const std::string& topic) override;
  [[nodiscard]] std::unique_ptr<PartitionLog> open(const std::string& topic,
                                                   PartitionId id) override;
  void watch(const PartitionLog& log, std::size_t token) override;
  [[nodiscard]] Changes wait(Clock::time_point deadline, const Output* output) override {
    return watch_.wait(deadline, output);
  }

  bool topics_may_have_changed() override { return changes_.poll(); }
  void unwatch(std::size_t token) override { watch_.remove(token); }
  void add_rechecks(Changes& changes) override { watch_.add_rechecks(changes); }
  [[nodiscard]] Reporter* reporter() const override { return &reporter_; }

  [[nodiscard]] BrokerPartitionPaths place(const std::string& topic, PartitionId id) const;

 private:
  using Listing = std::map<std::string, std::set<PartitionId>>;  // by topic

  [[nodiscard]] const Listing& listing();

  Listing listing_;
  std::optional<Timestamp> listed_at_;  // the root's time of modification then
  std::shared_ptr<BrokerRoot> root_;
  ReadLevel level_;
  Reporter& reporter_;
  Watch watch_;
  TopicChanges changes_;
};

inline constexpr std::string_view kraft_log_name = "__cluster_metadata";

}  // namespace bark
