#pragma once

#include <bitset>
#include <functional>
#include <string_view>
#include <utility>

#include "base/ids.hpp"
#include "base/reporter.hpp"
#include "json/field_path.hpp"

namespace bark {

// Warns of input that is accepted, but is probably not stored as its writer meant. Each warning is
// given once, so all the parsers of a command share one of these. Use from one thread.
class InputWarnings {
 public:
  // Whether the topic itself warns of a timestamp, as past its retention. One warning is enough.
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
  // A time was read in $TZ. It warns only if that is unknown.
  void local_time();

 private:
  enum Kind { empty, spaced, dropped, partition, keyless, unreachable, epoch, zone, kinds };

  [[nodiscard]] bool is_first(Kind kind);

  Reporter& reporter_;
  IsExpired is_expired_;
  std::bitset<kinds> seen_;
};

}  // namespace bark
