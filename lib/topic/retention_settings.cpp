#include "topic/retention_settings.hpp"

namespace bark {

RetentionLimits retention_limits_of(const Settings& settings) {
  if (!settings.expires()) return {};
  return {settings.age_limit("retention.ms"), settings.size_limit("retention.bytes")};
}

RetentionPolicy retention_policy_of(const Topic& topic) {
  const Settings& settings = topic.settings();
  RetentionPolicy policy{.now = topic.context().now(),
                         .total = retention_limits_of(settings),
                         .segment_age = settings.duration("segment.ms"),
                         .archive_dir = topic.archive_dir()};
  if (!settings.get("local.retention.ms").empty() ||
      !settings.get("local.retention.bytes").empty()) {
    policy.local = {settings.age_limit("local.retention.ms"),
                    settings.size_limit("local.retention.bytes")};
  }
  return policy;
}

}  // namespace bark
