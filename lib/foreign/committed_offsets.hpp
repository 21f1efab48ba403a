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

// One group's, by topic and partition.
using BrokerCommits = std::map<std::pair<std::string, PartitionId>, BrokerCommit>;

// Plays one partition of __consumer_offsets into `groups`, which go by name. Records of other kinds
// and of versions unknown to us are passed over; one that is malformed throws ErrorKind::damaged.
void read_broker_commits(PartitionLog& log, std::map<std::string, BrokerCommits>& groups);

}  // namespace bark
