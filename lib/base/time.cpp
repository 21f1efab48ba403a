#include "base/time.hpp"

#include <algorithm>
#include <ctime>

#include "base/date.hpp"
#include "base/error.hpp"
#include "base/quote.hpp"
#include "base/time_zone.hpp"
#include "base/units.hpp"

namespace bark {
namespace {

Timestamp local_midnight(Timestamp now, int days_ago) {
  const std::chrono::sys_seconds instant(std::chrono::seconds(now.value / 1000));
  const std::chrono::local_days today = std::chrono::floor<std::chrono::days>(to_local(instant));
  return {from_local(today - std::chrono::days(days_ago)).time_since_epoch().count() * 1000};
}

}  // namespace

timespec time_until(Clock::time_point deadline) {
  const Clock::time_point now = Clock::now();
  const std::chrono::nanoseconds left = std::max(deadline, now) - now;
  return {left.count() / 1'000'000'000, left.count() % 1'000'000'000};
}

Timestamp wall_time() {
  return {
      std::chrono::floor<Duration>(std::chrono::system_clock::now().time_since_epoch()).count()};
}

std::optional<Timestamp> to_epoch_time(std::string_view text) {
  const std::size_t dot = std::min(text.find('.'), text.size());
  const std::optional<std::int64_t> whole = to_integer(text.substr(0, dot));
  std::string_view fraction = text.substr(std::min(dot + 1, text.size()));
  const int ms = consume_milliseconds(fraction);
  if (!whole || text.starts_with('-') || text.ends_with('.') || !fraction.empty()) {
    return std::nullopt;
  }
  // 10^11 is the year 5138 in seconds, and 1973 in milliseconds.
  constexpr std::int64_t boundary = 100'000'000'000;
  if (*whole < boundary) return Timestamp{*whole * 1000 + ms};
  std::int64_t scaled = *whole;
  while (scaled >= boundary * 1000) scaled /= 1000;
  return Timestamp{scaled};
}

std::optional<Timestamp> to_time(std::string_view text, Timestamp now) {
  if (text == "now") return now;
  if (text == "today") return local_midnight(now, 0);
  if (text == "yesterday") return local_midnight(now, 1);
  std::optional<Duration> ago;
  if (text.starts_with('-')) ago = to_duration(text.substr(1));
  if (text.ends_with(" ago")) ago = to_duration(text.substr(0, text.size() - 4));
  if (ago) return now - ago->count();
  if (text.starts_with('@')) return to_epoch_time(text.substr(1));
  const std::optional<ParsedDate> date = parse_date(text, now);
  return date ? std::optional(date->time) : std::nullopt;
}

bool depends_on_zone(std::string_view text) {
  if (text == "today" || text == "yesterday") return true;
  const std::optional<ParsedDate> date = parse_date(text, usual_times.begin);  // any year will do
  return date && date->is_local;
}

Timestamp parse_time(std::string_view text, Timestamp now) {
  if (const std::optional<Timestamp> time = to_time(text, now)) return *time;
  fail(ErrorKind::usage,
       "{} is not a time; write it like 2026-12-25, '2026-12-25 10:00', 2026-12-25T10:00:00Z, "
       "@1767225600, now, today, yesterday, -3d or '3d ago'",
       quote(text));
}

std::string format_time(Timestamp time) {
  const std::int64_t ms = (time.value % 1000 + 1000) % 1000;
  const std::time_t seconds = time.value / 1000 - (time.value % 1000 < 0 ? 1 : 0);
  std::tm fields{};
  gmtime_r(&seconds, &fields);
  return format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", fields.tm_year + 1900,
                fields.tm_mon + 1, fields.tm_mday, fields.tm_hour, fields.tm_min, fields.tm_sec,
                ms);
}

}  // namespace bark
