#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.hpp"

namespace bark {

// Kafka's rule for topics, which also keeps a name safe to use as a file's.
[[nodiscard]] bool is_valid_name(std::string_view name);
// Throws a usage error that gives the rule. `kind` is "topic" or "group".
void check_name(std::string_view kind, std::string_view name);

struct PartitionName {
  std::string topic;
  PartitionId id = 0;

  // Nothing unless the folder is called like "orders-0".
  [[nodiscard]] static std::optional<PartitionName> of_folder(std::string_view name);
  [[nodiscard]] std::string folder() const;
};

// From 0, ascending.
[[nodiscard]] std::vector<PartitionId> partition_ids(PartitionId count);

}  // namespace bark
