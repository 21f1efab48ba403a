#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "stream/source.hpp"
#include "topic/name.hpp"

namespace bark {

// `0,2,5-7`, ascending and without repeats. Throws a usage error.
[[nodiscard]] std::vector<PartitionId> parse_partition_list(std::string_view text);

[[nodiscard]] bool is_glob(std::string_view pattern);

enum class IfMissing { fail, ignore };

// The partitions that a command names.
struct Selection {
  std::vector<std::string> topics;      // names and globs
  std::vector<PartitionId> partitions;  // of each of them; none stands for all

  // Whether a topic of this name is among them, or would be if it existed.
  [[nodiscard]] bool covers(const std::string& topic) const;
  // In the order given, each once. Only a glob makes it list the source's topics. As in a shell,
  // where the like is hidden, a glob finds Kafka's own __topics only if it starts with '_'.
  [[nodiscard]] std::vector<std::string> topics_in(Source& source, IfMissing if_missing) const;
  [[nodiscard]] std::vector<PartitionName> partitions_in(Source& source,
                                                         IfMissing if_missing) const;
};

}  // namespace bark
