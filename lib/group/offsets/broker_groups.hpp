#pragma once

#include "foreign/committed_offsets.hpp"
#include "group/offsets/lag.hpp"
#include "stream/broker_source.hpp"

namespace bark {

// The groups of a broker's directory, from the partitions of __consumer_offsets that it holds, as
// they were when this was made. Their names may be any text.
class BrokerGroups {
 public:
  explicit BrokerGroups(const LogDirectory& directory);

  // Sorted: those with an offset.
  [[nodiscard]] std::vector<std::string> names() const;
  // Sorted: those with an offset in the topic.
  [[nodiscard]] std::set<std::string> readers_of(const std::string& topic) const;
  // For each partition that the group has an offset in and the directory holds; with `topic`, only
  // of that one. Throws ErrorKind::not_found, with the nearest name, if there is no such group.
  [[nodiscard]] std::vector<PartitionLag> describe(const std::string& group,
                                                   const std::optional<std::string>& topic = {});

 private:
  BrokerSource source_;
  std::map<std::string, BrokerCommits> groups_;
  std::map<std::string, std::set<std::string>> readers_;  // by topic
};

}  // namespace bark
