#include "base/date.hpp"

#include <algorithm>
#include <array>
#include <ctime>

#include "base/time_zone.hpp"

namespace bark {
namespace {

// A date is parsed in four steps: `start` by strptime(), an optional fraction of a second, an
// optional zone, and `end` by strptime(). The first format that consumes the whole text wins.
struct DateFormat {
  // These bound the number of leading digits. Without them, strptime() would read 03-04-26 as year
  // 3.
  std::size_t min_digits;
  std::size_t max_digits;
  std::string_view start;
  std::string_view end;
  // This letter must occur in the text. Looking for it is much cheaper than a failed strptime().
  char letter = 0;
};

// In a format, a space matches any white space or none, and %a and %b also match full names.
constexpr auto date_formats = std::to_array<DateFormat>({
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
    {1, 2, "%d/%b/%Y:%H:%M:%S"},  // the common log format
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
    {0, 0, "%b %d %H:%M:%S"},  // syslog
});

constexpr std::size_t max_date_bytes = 127;
constexpr int no_year = -1901;  // tm_year of the year before 0000

struct DateFields {
  std::tm civil{.tm_year = no_year};
  int milliseconds = 0;
  std::optional<std::chrono::seconds> offset;
  std::string_view zone_name;
};

std::size_t count_digits(std::string_view text) {
  return std::ranges::find_if(text, [](char byte) { return byte < '0' || byte > '9'; }) -
         text.begin();
}

// strptime() needs a NUL after `text`, which parse_date() provides.
bool consume_format(std::string_view& text, std::string_view format, std::tm& fields) {
  const char* const end = strptime(text.data(), format.data(), &fields);
  if (end != nullptr) text.remove_prefix(end - text.data());
  return end != nullptr;
}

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

int consume_milliseconds(std::string_view& text) {
  const std::size_t digits = count_digits(text);
  int milliseconds = 0;
  for (std::size_t i = 0; i < 3; ++i) {
    milliseconds = milliseconds * 10 + (i < digits ? text[i] - '0' : 0);
  }
  text.remove_prefix(digits);
  return milliseconds;
}

std::optional<ParsedDate> parse_date(std::string_view text, Timestamp written) {
  if (text.size() > max_date_bytes || text.starts_with(' ')) return std::nullopt;
  std::array<char, max_date_bytes + 1> terminated{};
  text = {terminated.data(), text.copy(terminated.data(), max_date_bytes)};
  const std::size_t digits = count_digits(text);
  for (const DateFormat& candidate : date_formats) {
    if (digits < candidate.min_digits || digits > candidate.max_digits) continue;
    if (candidate.letter != 0 && text.find(candidate.letter) == std::string_view::npos) continue;
    const std::optional<DateFields> fields = read_fields(text, candidate);
    if (!fields) continue;
    if (fields->civil.tm_year == no_year) return infer_year(*fields, written);
    const int year = fields->civil.tm_year + 1900;
    if (digits < 4 && year < 1000) return std::nullopt;  // a two-digit year is ambiguous
    return date_in_year(*fields, std::chrono::year(year));
  }
  return std::nullopt;
}

}  // namespace bark
