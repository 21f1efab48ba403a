#pragma once

#include <optional>
#include <string_view>

#include "base/ids.hpp"

namespace bark {

struct ParsedDate {
  Timestamp time;
  bool is_local = false;  // the text names no zone, so it was read in $TZ
};

// Reads a date, with or without a time of day, in one of the forms that bark-produce(1) lists.
// `written` is when the text was written. Syslog's form has no year, and gets the latest one that
// puts it no more than a day after that; the day allows for other clocks and zones.
[[nodiscard]] std::optional<ParsedDate> parse_date(std::string_view text, Timestamp written);

// Takes the digits that follow a decimal point off the front of `text`, as milliseconds.
[[nodiscard]] int take_milliseconds(std::string_view& text);

}  // namespace bark
