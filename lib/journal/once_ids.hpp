#pragma once

#include "journal/input_position.hpp"

// The positions of the inputs that are stored once under an id. Each expires when it has not been
// used for the topic's idempotency.retention.ms.
namespace bark {

[[nodiscard]] InputPosition position_of_id(const Topic& topic, std::string_view id);
// Returns nullopt if the id is new or has expired.
[[nodiscard]] std::optional<std::string> load_unless_expired(const InputPosition& position);
// Removes the files of the expired ids that are not in use.
void remove_expired_ids(const Topic& topic);

}  // namespace bark
