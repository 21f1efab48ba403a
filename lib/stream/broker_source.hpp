#pragma once

#include <map>
#include <memory>
#include <set>

#include "foreign/broker_log.hpp"
#include "stream/directory_source.hpp"

namespace bark {

// A broker's directory. Stray folders, and those being deleted or moved, are ignored.
class BrokerSource final : public DirectorySource {
 public:
  BrokerSource(const LogDirectory& directory, ReadLevel level);

  // Leaves out KRaft's metadata log, which is not a topic but can still be opened by name.
  [[nodiscard]] std::vector<std::string> topic_names() override;
  [[nodiscard]] std::vector<PartitionId> partitions(const std::string& topic) override;
  [[nodiscard]] std::unique_ptr<PartitionLog> open(const std::string& topic,
                                                   PartitionId id) override;

  [[nodiscard]] BrokerPartitionPaths paths(const std::string& topic, PartitionId id) const;

 private:
  using Listing = std::map<std::string, std::set<PartitionId>>;  // by topic

  [[nodiscard]] const Listing& listing();

  Listing listing_;
  std::optional<Timestamp> listed_at_;  // the root's mtime when listing_ was made
  std::shared_ptr<BrokerRoot> root_;
};

inline constexpr std::string_view kraft_log_name = "__cluster_metadata";

}  // namespace bark
