#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

// Converts between instants and local times, in $TZ or in a named zone.
namespace bark {

[[nodiscard]] std::chrono::local_seconds to_local(std::chrono::sys_seconds instant);

// A time that occurs twice, when clocks go back, maps to the earlier instant. A time that is
// skipped, when they go forward, uses the offset from before the change.
[[nodiscard]] std::chrono::sys_seconds from_local(std::chrono::local_seconds time);

// Converts from the zone with this abbreviation, such as UTC or CEST. The abbreviations of $TZ take
// precedence. Returns nullopt if the name is unknown.
[[nodiscard]] std::optional<std::chrono::sys_seconds> from_named_zone(
    std::chrono::local_seconds time, std::string_view name);

// Returns a warning if $TZ is neither a zone file nor a POSIX rule, since libc silently uses UTC.
[[nodiscard]] std::optional<std::string> unknown_zone_warning();

}  // namespace bark
