#pragma once

#include <map>
#include <string>
#include <string_view>

#include "partition/partition_log.hpp"

namespace bark {

inline constexpr std::string_view offsets_topic_name = "__consumer_offsets";

struct BrokerCommit {
  Offset offset;
  Timestamp time;
};

// One group's commits, by topic and partition.
using BrokerCommits = std::map<std::pair<std::string, PartitionId>, BrokerCommit>;

// Replays one partition of __consumer_offsets into `groups`, a map by group id. It skips records of
// other kinds or unknown versions, and throws ErrorKind::damaged for a malformed one.
void read_broker_commits(PartitionLog& log, std::map<std::string, BrokerCommits>& groups);

}  // namespace bark
