#pragma once

#include "maintain/retention_plan.hpp"
#include "topic/topic.hpp"

// Translates a topic's settings into the inputs of retention.
namespace bark {

// The limits are unlimited if cleanup.policy is exactly "compact".
[[nodiscard]] RetentionLimits retention_limits_of(const Settings& settings);
// The policy includes the current time.
[[nodiscard]] RetentionPolicy retention_policy_of(const Topic& topic);

}  // namespace bark
