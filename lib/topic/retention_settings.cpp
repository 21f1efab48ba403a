#include "topic/retention_settings.hpp"

#include "base/time.hpp"

namespace bark {

RetentionLimits retention_limits_of(const Settings& settings) {
  if (!settings.expires()) return {};
  return {settings.age_limit("retention.ms"), settings.size_limit("retention.bytes")};
}

RetentionPolicy retention_policy_of(const Settings& settings) {
  RetentionPolicy policy{.now = wall_time(),
                         .total = retention_limits_of(settings),
                         .segment_age = settings.duration("segment.ms"),
                         .archive_dir = settings.archive_dir()};
  if (!settings.get("local.retention.ms").empty() ||
      !settings.get("local.retention.bytes").empty()) {
    policy.local = {settings.age_limit("local.retention.ms"),
                    settings.size_limit("local.retention.bytes")};
  }
  return policy;
}

}  // namespace bark
