#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

// Converts between instants and what a clock shows, in $TZ or in a zone that is named.
namespace bark {

[[nodiscard]] std::chrono::local_seconds to_local(std::chrono::sys_seconds instant);

// A time that occurs twice, when clocks go back, is the earlier instant. One that is skipped, when
// they go forward, is read with the offset from before the change.
[[nodiscard]] std::chrono::sys_seconds from_local(std::chrono::local_seconds time);

// The instant that `time` is in the zone with this abbreviation, such as UTC or CEST. The
// abbreviations of $TZ take precedence. Nothing if the name is unknown.
[[nodiscard]] std::optional<std::chrono::sys_seconds> from_named_zone(
    std::chrono::local_seconds time, std::string_view name);

// A warning if $TZ is neither a zone file nor a POSIX rule. The C library then uses UTC in silence.
[[nodiscard]] std::optional<std::string> unknown_zone_warning();

}  // namespace bark
