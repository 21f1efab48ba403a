#include "base/date.hpp"

#include <algorithm>
#include <array>
#include <ctime>

#include "base/date_fields.hpp"
#include "base/time_zone.hpp"

namespace bark {
namespace {

// In a format, a space matches any white space or none, and %a and %b also match full names.
constexpr auto known_date_formats = std::to_array<DateFormat>({
    {4, 4, "%Y-%m-%dT%H:%M:%S", "", 'T'},  // ISO 8601, extended
    {4, 4, "%Y-%m-%d %H:%M:%S"},           // RFC 3339, SQL, Go's Time.String()
    {4, 4, "%Y-%m-%dt%H:%M:%S", "", 't'},
    {4, 4, "%Y-%m-%dT%H:%M", "", 'T'},
    {4, 4, "%Y-%m-%d %H:%M"},
    {4, 4, "%Y-%m-%dt%H:%M", "", 't'},
    {4, 4, "%Y-%m-%d"},
    {8, 8, "%Y%m%dT%H%M%S"},  // ISO 8601, basic
    {8, 8, "%Y%m%dT%H%M"},
    {8, 8, "%Y%m%d"},
    {14, 14, "%Y%m%d%H%M%S"},
    {4, 4, "%Y/%m/%d %H:%M:%S"},  // Go's log package
    {4, 4, "%Y.%m.%d %H:%M:%S"},
    {4, 4, "%Y %b %d %H:%M:%S"},
    {1, 2, "%d/%b/%Y:%H:%M:%S"},  // the common log format
    {1, 2, "%d/%b/%Y %H:%M:%S"},  // Django
    {1, 2, "%d-%b-%Y %H:%M:%S"},  // Tomcat, BIND
    {0, 0, "[%d/%b/%Y:%H:%M:%S", "]"},
    {0, 0, "%a, %d %b %Y %H:%M:%S"},  // RFC 2822
    {0, 0, "%a, %d %b %Y %H:%M"},
    {1, 2, "%d %b %Y %H:%M:%S"},
    {1, 2, "%d %b %Y %H:%M"},
    {0, 0, "%a %b %d %I:%M:%S %p", " %Y"},  // date(1), in the C and English locales
    {0, 0, "%a %b %d %H:%M:%S", " %Y"},
    {0, 0, "%a %d %b %Y %I:%M:%S %p"},
    {0, 0, "%a %d %b %Y %H:%M:%S"},
    {0, 0, "%a %d %b %H:%M:%S", " %Y"},
    {0, 0, "%b %d, %Y %I:%M:%S %p"},  // java.util.logging
    {0, 0, "%b %d, %Y %H:%M:%S"},
    {0, 0, "%b %d %Y %H:%M:%S"},
    {0, 0, "%b %d %H:%M:%S", " %Y"},
    {0, 0, "%b %d %H:%M:%S"},  // syslog
});

std::string_view consume_zone_name(std::string_view& text) {
  const std::size_t start = text.starts_with(' ') ? 1 : 0;
  const auto is_letter = [](char byte) { return (byte >= 'A' && byte <= 'Z') || byte == 'z'; };
  const std::string_view name(text.begin() + start,
                              std::find_if_not(text.begin() + start, text.end(), is_letter));
  if (!name.empty()) text.remove_prefix(start + name.size());
  return name;
}

// Recognises a suffix that is redundant after a numeric offset: Go's "CET" or "+03" and its
// monotonic clock, RFC 2822's "(CET)", RFC 9557's "[Europe/Paris]", or a bare "Europe/Paris".
bool is_zone_suffix(std::string_view text) {
  text = text.substr(0, text.find(" m="));
  if (text.starts_with(' ')) text.remove_prefix(1);
  if (text.starts_with('(')) return text.ends_with(')');
  if (text.starts_with('[')) return text.ends_with(']');
  const bool starts_as_name = text.find_first_of("+-ABCDEFGHIJKLMNOPQRSTUVWXYZ") == 0;
  return starts_as_name && text.find_first_of(" :") == std::string_view::npos && text != "AM" &&
         text != "PM";
}

std::optional<DateFields> read_fields(std::string_view text, const DateFormat& format) {
  DateFields fields;
  if (!consume_format(text, format.start, fields.civil)) return std::nullopt;
  if (format.start.ends_with("%S") && (text.starts_with('.') || text.starts_with(','))) {
    text.remove_prefix(1);
    if (count_digits(text) == 0) return std::nullopt;
    fields.milliseconds = consume_milliseconds(text);
  }
  if (std::tm zone{}; !text.empty() && consume_format(text, "%z", zone)) {
    fields.offset = std::chrono::seconds(zone.tm_gmtoff);
    if (std::chrono::abs(*fields.offset) >= std::chrono::days(1)) return std::nullopt;
    const bool is_separated = text.starts_with(' ') || text.starts_with('[');
    if (format.end.empty() && is_separated && is_zone_suffix(text)) return fields;
  } else {
    fields.zone_name = consume_zone_name(text);
  }
  if (!format.end.empty() && !consume_format(text, format.end, fields.civil)) return std::nullopt;
  return text.empty() ? std::optional(fields) : std::nullopt;
}

std::optional<ParsedDate> date_in_year(const DateFields& fields, std::chrono::year year) {
  const std::tm& civil = fields.civil;
  const std::chrono::year_month_day day = year / (civil.tm_mon + 1) / civil.tm_mday;
  if (!day.ok() || civil.tm_sec > 60) return std::nullopt;
  const std::chrono::local_seconds time =
      std::chrono::local_days(day) +
      std::chrono::seconds(civil.tm_hour * 3600 + civil.tm_min * 60 + civil.tm_sec);
  const bool is_local = !fields.offset && fields.zone_name.empty();
  std::optional<std::chrono::sys_seconds> instant;
  if (fields.offset) {
    instant = std::chrono::sys_seconds(time.time_since_epoch() - *fields.offset);
  } else {
    instant = is_local ? from_local(time) : from_named_zone(time, fields.zone_name);
  }
  if (!instant) return std::nullopt;
  return ParsedDate{{instant->time_since_epoch().count() * 1000 + fields.milliseconds}, is_local};
}

std::optional<ParsedDate> infer_year(const DateFields& fields, Timestamp written) {
  const Timestamp latest = written + Duration(std::chrono::days(1)).count();
  const std::chrono::year_month_day day(
      std::chrono::sys_days(std::chrono::floor<std::chrono::days>(Duration(latest.value))));
  // A zone to the east may be in the next year, and February 29 may be eight years back.
  for (int back = -1; back <= 8; ++back) {
    const auto date = date_in_year(fields, day.year() - std::chrono::years(back));
    if (date && date->time <= latest) return date;
  }
  return std::nullopt;
}

}  // namespace

std::span<const DateFormat> date_formats() { return known_date_formats; }

std::size_t count_digits(std::string_view text) {
  return std::ranges::find_if(text, [](char byte) { return byte < '0' || byte > '9'; }) -
         text.begin();
}

bool consume_format(std::string_view& text, std::string_view pattern, std::tm& fields) {
  const char* const end = strptime(text.data(), pattern.data(), &fields);
  if (end != nullptr) text.remove_prefix(end - text.data());
  return end != nullptr;
}

std::optional<ParsedDate> DateFields::resolve(YearRule rule) const {
  if (has_year()) return date_in_year(*this, std::chrono::year(year()));
  return rule.year ? date_in_year(*this, std::chrono::year(*rule.year))
                   : infer_year(*this, rule.written);
}

int consume_milliseconds(std::string_view& text) {
  const std::size_t digits = count_digits(text);
  int milliseconds = 0;
  for (std::size_t i = 0; i < 3; ++i) {
    milliseconds = milliseconds * 10 + (i < digits ? text[i] - '0' : 0);
  }
  text.remove_prefix(digits);
  return milliseconds;
}

std::optional<ParsedDate> parse_date(std::string_view text, YearRule rule) {
  if (text.size() > DateText::max_bytes || text.starts_with(' ')) return std::nullopt;
  const DateText terminated(text);
  const std::size_t digits = count_digits(text);
  for (const DateFormat& candidate : known_date_formats) {
    if (!candidate.may_fit(text, digits)) continue;
    const std::optional<DateFields> fields = read_fields(terminated.view(), candidate);
    if (!fields) continue;
    // A two-digit year is ambiguous.
    if (fields->has_year() && digits < 4 && fields->year() < 1000) return std::nullopt;
    return fields->resolve(rule);
  }
  return std::nullopt;
}

}  // namespace bark
