#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.hpp"

namespace bark {

struct ParsedDate {
  Timestamp time;
  bool is_local = false;  // the text names no zone, so it was read in $TZ
};

// Decides the year of a date that has none, as in syslog. Without `year`, that is the latest one
// that puts the date at most a day after `written`. The extra day allows for other clocks and
// zones.
struct YearRule {
  YearRule(Timestamp written_at, std::optional<int> given = {})
      : written(written_at), year(given) {}

  Timestamp written;  // when the text was written
  std::optional<int> year;
};

// Parses a date, with or without a time of day, in a form that bark-produce(1) lists.
[[nodiscard]] std::optional<ParsedDate> parse_date(std::string_view text, YearRule rule);

// A date and time at the start of a longer text.
struct DatePrefix {
  ParsedDate date;
  std::size_t size = 0;
  std::string unknown_zone;  // if it is set, the date was read as local, and may be wrong
};

// As parse_date(), but it needs a time of day, and other text may follow.
[[nodiscard]] std::optional<DatePrefix> parse_date_prefix(std::string_view text, YearRule rule);
// Returns false only if `rest`, which follows a date, cannot be a further part of it.
[[nodiscard]] bool may_continue_date(std::string_view rest);

// A user's format for strptime(3). It also takes %f for a fraction of a second, which is otherwise
// optional after %S, and it reads %Z as parse_date() reads a zone's name.
class CustomDateFormat {
 public:
  // Throws a usage error unless the format has a day.
  explicit CustomDateFormat(std::string_view text);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::optional<DatePrefix> parse_prefix(std::string_view text, YearRule rule) const;

 private:
  std::string text_;
  std::vector<std::string> steps_;  // each is %f, %Z, or for strptime()
  bool has_fraction_ = false;
  bool has_offset_ = false;
};

// Consumes the digits of a fraction of a second, and returns them as milliseconds.
[[nodiscard]] int consume_milliseconds(std::string_view& text);

}  // namespace bark
