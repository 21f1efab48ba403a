#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "base/ids.hpp"

namespace bark {

// For waits and deadlines: it does not jump when the wall clock is set.
using Clock = std::chrono::steady_clock;

[[nodiscard]] Timestamp wall_time();

// RFC 3339; a date; a date and a time, in $TZ unless it has a zone; or '@' and an epoch number.
[[nodiscard]] std::optional<Timestamp> to_absolute_time(std::string_view text);

// A decimal number of seconds, milliseconds, microseconds or nanoseconds, told by its size.
[[nodiscard]] std::optional<Timestamp> to_epoch_time(std::string_view text);

// An absolute time, or one relative to `now`: now, today, yesterday, -3d, '3d ago'.
[[nodiscard]] std::optional<Timestamp> to_time(std::string_view text, Timestamp now);

// As to_time, but throws a usage error that lists the accepted forms.
[[nodiscard]] Timestamp parse_time(std::string_view text, Timestamp now);

// RFC 3339 in UTC, with milliseconds.
[[nodiscard]] std::string format_time(Timestamp time);

}  // namespace bark
