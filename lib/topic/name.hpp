#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.hpp"

namespace bark {

// Applies Kafka's rule for topic names, which also makes a name safe as a file name.
[[nodiscard]] bool is_valid_name(std::string_view name);
// Throws a usage error that states the rule. `kind` is "topic" or "group".
void check_name(std::string_view kind, std::string_view name);

struct PartitionName {
  std::string topic;
  PartitionId id = 0;

  // Parses a folder name such as "orders-0".
  [[nodiscard]] static std::optional<PartitionName> of_folder(std::string_view name);
  [[nodiscard]] std::string folder() const;
};

// Returns 0 to count - 1.
[[nodiscard]] std::vector<PartitionId> partition_ids(PartitionId count);

}  // namespace bark
