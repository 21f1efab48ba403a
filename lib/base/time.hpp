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

// The years 1990 to 2100. An epoch number outside them is probably in another unit, or no time.
inline constexpr TimeRange usual_times{{631'152'000'000}, {4'133'980'800'000}};

// A decimal number of seconds, milliseconds, microseconds or nanoseconds, told by its size.
[[nodiscard]] std::optional<Timestamp> to_epoch_time(std::string_view text);

// What parse_date() reads, '@' and an epoch number, or a time relative to `now`: now, today,
// yesterday, -3d, '3d ago'.
[[nodiscard]] std::optional<Timestamp> to_time(std::string_view text, Timestamp now);

// Whether to_time() reads this text in $TZ.
[[nodiscard]] bool depends_on_zone(std::string_view text);

// As to_time, but throws a usage error that lists the accepted forms.
[[nodiscard]] Timestamp parse_time(std::string_view text, Timestamp now);

// RFC 3339 in UTC, with milliseconds.
[[nodiscard]] std::string format_time(Timestamp time);

}  // namespace bark
