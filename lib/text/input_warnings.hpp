#pragma once

#include <array>
#include <functional>
#include <string_view>
#include <utility>

#include "base/ids.hpp"
#include "base/reporter.hpp"
#include "json/field_path.hpp"

namespace bark {

// Warns of input that is accepted, but probably not stored as its writer meant. Each warning
// appears once, so all the parsers of a job share one instance. Not thread-safe.
class InputWarnings {
 public:
  // Returns true if a timestamp is past the retention. The topic warns of that, so this class does
  // not.
  using IsExpired = std::function<bool(Timestamp)>;

  explicit InputWarnings(Reporter& reporter, IsExpired is_expired = {})
      : reporter_(reporter), is_expired_(std::move(is_expired)) {}

  void empty_key();
  void spaced_key(std::string_view key, std::string_view minified);
  void dropped_member(std::string_view name);
  void missing_partition();
  void tombstone_without_field(const FieldPath& key_field);
  void unreachable_tombstones();
  void odd_epoch_in_field(const FieldPath& path, std::string_view text, Timestamp time);
  void odd_epoch_in_envelope(std::string_view text, Timestamp time);
  // Call this when a time is read in $TZ. It warns only if that zone is unknown.
  void local_time();

 private:
  enum Kind { empty, spaced, dropped, partition, keyless, unreachable, epoch, zone, kinds };

  [[nodiscard]] bool is_first(Kind kind) { return !std::exchange(seen_[kind], true); }

  Reporter& reporter_;
  IsExpired is_expired_;
  std::array<bool, kinds> seen_{};
};

}  // namespace bark
