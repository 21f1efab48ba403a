#pragma once

#include <optional>
#include <string_view>

#include "base/ids.hpp"

namespace bark {

struct ParsedDate {
  Timestamp time;
  bool is_local = false;  // the text names no zone, so it was read in $TZ
};

// Parses a date, with or without a time of day, in a form that bark-produce(1) lists. A syslog date
// has no year, so it gets the latest year that puts it at most a day after `written`, the time when
// the text was written. The extra day allows for other clocks and zones.
[[nodiscard]] std::optional<ParsedDate> parse_date(std::string_view text, Timestamp written);

// Consumes the digits of a fraction of a second, and returns them as milliseconds.
[[nodiscard]] int consume_milliseconds(std::string_view& text);

}  // namespace bark
