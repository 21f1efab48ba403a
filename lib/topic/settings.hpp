#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.hpp"
#include "codec/compression.hpp"
#include "fs/path.hpp"
#include "record/record.hpp"

namespace bark {

enum class SettingKind { size, duration, policy, codec, timestamp_type, path, text };

struct SettingSpec {
  std::string_view name;
  SettingKind kind;
  std::string_view fallback;  // in stored form; empty for a setting that is unset by default
  std::int64_t least = 0;     // of a size or a duration; -1 is "unlimited", -2 "as retention.*"
  std::int64_t most = 0;
};

[[nodiscard]] std::span<const SettingSpec> setting_specs();
[[nodiscard]] std::vector<std::string> setting_names();

// A topic's settings, under Kafka's names. Values are stored as Kafka writes them: sizes in bytes,
// durations in milliseconds.
class Settings {
 public:
  using Values = std::map<std::string, std::string, std::less<>>;

  Settings() = default;
  explicit Settings(Values values) : values_(std::move(values)) {}

  // Applies NAME=VALUE as a user types it; NAME= restores the default. Throws a usage error.
  void assign(std::string_view assignment);
  // Throws a usage error if the settings contradict each other.
  void check() const;
  // A warning if the named size limit cannot be met, since it is below the size of one segment.
  [[nodiscard]] std::optional<std::string> limit_warning(std::string_view name) const;

  // Only those that were set.
  [[nodiscard]] const Values& values() const { return values_; }
  // In stored form, or the default.
  [[nodiscard]] std::string_view get(std::string_view name) const;
  // For a person: "1.0 GiB", "7d", "unlimited", "unset".
  [[nodiscard]] std::string spelled_out(std::string_view name) const;

  [[nodiscard]] std::int64_t size(std::string_view name) const;
  // At most 2^60 ms, so that it can be added to a time.
  [[nodiscard]] Duration duration(std::string_view name) const;
  // Nothing if it is unlimited.
  [[nodiscard]] std::optional<std::int64_t> size_limit(std::string_view name) const;
  [[nodiscard]] std::optional<Duration> age_limit(std::string_view name) const;

  [[nodiscard]] Codec codec() const { return parse_codec(get("compression.type")); }
  [[nodiscard]] TimestampType timestamp_type() const;
  // Empty if it is not set.
  [[nodiscard]] std::string_view archive_dir() const { return get("archive.dir"); }
  // Whether cleanup.policy asks for compaction.
  [[nodiscard]] bool compacts() const { return get("cleanup.policy").starts_with("compact"); }
  // Whether retention.ms and retention.bytes apply.
  [[nodiscard]] bool expires() const { return get("cleanup.policy") != "compact"; }

  friend bool operator==(const Settings&, const Settings&) = default;

 private:
  Values values_;
};

}  // namespace bark
