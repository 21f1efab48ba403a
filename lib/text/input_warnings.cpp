#include "text/input_warnings.hpp"

#include "base/format.hpp"
#include "base/quote.hpp"
#include "base/time.hpp"
#include "base/time_zone.hpp"

namespace bark {

void InputWarnings::empty_key() {
  if (is_first(empty)) reporter_.warn(hint(Hint::empty_key));
}

void InputWarnings::spaced_key(std::string_view key, std::string_view minified) {
  if (!is_first(spaced)) return;
  reporter_.warn(format(
      "the JSON key {} is stored with its white space, so {} is another key; write every key the "
      "same way, as 'jq -c' does",
      quote(key), quote(minified)));
}

void InputWarnings::dropped_member(std::string_view name) {
  if (!is_first(dropped)) return;
  reporter_.warn(format("{} is dropped", quote(name)) + hint(Hint::envelope_member_dropped));
}

void InputWarnings::missing_partition() {
  if (is_first(partition)) reporter_.warn(hint(Hint::envelope_has_no_partition));
}

void InputWarnings::tombstone_without_field(const FieldPath& key_field) {
  if (!is_first(keyless)) return;
  reporter_.warn(format("a tombstone has no field {}", quote(key_field.text())) +
                 hint(Hint::tombstone_has_no_key_field));
}

void InputWarnings::unreachable_tombstones() {
  if (is_first(unreachable)) reporter_.warn(hint(Hint::text_has_no_tombstones));
}

void InputWarnings::odd_epoch_in_field(const FieldPath& path, std::string_view text,
                                       Timestamp time) {
  if (!is_first(epoch) || (is_expired_ && is_expired_(time))) return;
  reporter_.warn(format(
      "the field {} holds {}, which as an epoch number is {}; if that is wrong, write the time as "
      R"(a string such as "2026-12-25T10:00:00Z")",
      quote(path.text()), quote(text), format_time(time)));
}

void InputWarnings::odd_epoch_in_envelope(std::string_view text, Timestamp time) {
  if (!is_first(epoch) || (is_expired_ && is_expired_(time))) return;
  reporter_.warn(format(
      "the envelope's timestamp {} is {}; if that is wrong, write milliseconds since 1970, or a "
      R"(string such as "2026-12-25T10:00:00Z")",
      quote(text), format_time(time)));
}

void InputWarnings::local_time() {
  if (!is_first(zone)) return;
  if (const std::optional<std::string> warning = unknown_zone_warning()) reporter_.warn(*warning);
}

}  // namespace bark
