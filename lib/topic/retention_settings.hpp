#pragma once

#include "maintain/retention_plan.hpp"
#include "topic/topic.hpp"

// What a topic's settings ask of retention.
namespace bark {

// Unlimited where cleanup.policy is exactly compact.
[[nodiscard]] RetentionLimits retention_limits_of(const Settings& settings);
// As of now.
[[nodiscard]] RetentionPolicy retention_policy_of(const Topic& topic);

}  // namespace bark
