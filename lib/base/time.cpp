#include "base/time.hpp"

#include <algorithm>
#include <ctime>

#include "base/error.hpp"
#include "base/quote.hpp"
#include "base/units.hpp"

namespace bark {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

// Takes the parts of a date from the front of a text. After any mismatch, finished() is false.
class DateText {
 public:
  explicit DateText(std::string_view text) : rest_(text) {}

  bool accept(std::string_view one_of) {
    if (rest_.empty() || one_of.find(rest_[0]) == std::string_view::npos) return false;
    rest_.remove_prefix(1);
    return true;
  }
  void expect(std::string_view one_of) { ok_ = accept(one_of) && ok_; }

  int number(std::size_t digits, int most) {
    int value = 0;
    for (std::size_t i = 0; i < digits; ++i) {
      value = value * 10 + (rest_.empty() ? 0 : rest_[0] - '0');
      expect(decimal_digits);
    }
    ok_ = ok_ && value <= most;
    return value;
  }

  int fraction_ms() {
    int value = number(1, 9) * 100;
    for (int scale = 10; at_digit(); scale /= 10) value += number(1, 9) * scale;
    return value;
  }

  // Seconds east of UTC, if a zone is given.
  std::optional<int> zone() {
    if (rest_.size() > 1) accept(" ");
    if (accept("Zz")) return 0;
    if (rest_ == "UTC" || rest_ == "GMT") {
      rest_ = {};
      return 0;
    }
    const int sign = rest_.starts_with('-') ? -1 : 1;
    if (!accept("+-")) return std::nullopt;
    const int hours = number(2, 23);
    const int minutes = accept(":") || at_digit() ? number(2, 59) : 0;
    return sign * (hours * 3600 + minutes * 60);
  }

  [[nodiscard]] bool finished() const { return ok_ && rest_.empty(); }

 private:
  [[nodiscard]] bool at_digit() const { return rest_.find_first_of(decimal_digits) == 0; }

  std::string_view rest_;
  bool ok_ = true;
};

std::int64_t local_seconds(std::tm fields) {
  fields.tm_isdst = -1;
  return std::mktime(&fields);
}

Timestamp local_midnight(Timestamp now, int days_ago) {
  const std::time_t seconds = now.value / 1000;
  std::tm fields{};
  localtime_r(&seconds, &fields);
  fields.tm_mday -= days_ago;
  fields.tm_hour = fields.tm_min = fields.tm_sec = 0;
  return {local_seconds(fields) * 1000};
}

}  // namespace

Timestamp wall_time() {
  return {
      std::chrono::floor<Duration>(std::chrono::system_clock::now().time_since_epoch()).count()};
}

std::optional<Timestamp> to_epoch_time(std::string_view text) {
  const std::size_t dot = std::min(text.find('.'), text.size());
  const std::optional<std::int64_t> whole = to_integer(text.substr(0, dot));
  DateText fraction(text.substr(dot));
  const int ms = fraction.accept(".") ? fraction.fraction_ms() : 0;
  if (!whole || text.starts_with('-') || !fraction.finished()) return std::nullopt;
  // 10^11 is the year 5138 in seconds, and 1973 in milliseconds.
  constexpr std::int64_t boundary = 100'000'000'000;
  if (*whole < boundary) return Timestamp{*whole * 1000 + ms};
  std::int64_t scaled = *whole;
  while (scaled >= boundary * 1000) scaled /= 1000;
  return Timestamp{scaled};
}

std::optional<Timestamp> to_absolute_time(std::string_view text) {
  if (text.starts_with('@')) return to_epoch_time(text.substr(1));
  DateText date(text);
  const int year = date.number(4, 9999);
  date.expect("-");
  const int month = date.number(2, 12);
  date.expect("-");
  const int day = date.number(2, 31);
  std::tm fields{.tm_mday = day, .tm_mon = month - 1, .tm_year = year - 1900};
  int ms = 0;
  if (date.accept("Tt ")) {
    fields.tm_hour = date.number(2, 23);
    date.expect(":");
    fields.tm_min = date.number(2, 59);
    if (date.accept(":")) {
      fields.tm_sec = date.number(2, 60);
      if (date.accept(".,")) ms = date.fraction_ms();
    }
  }
  const std::optional<int> zone = date.zone();
  if (!date.finished()) return std::nullopt;
  const std::chrono::year_month_day civil = std::chrono::year(year) / month / day;
  if (!civil.ok()) return std::nullopt;
  if (!zone) return Timestamp{local_seconds(fields) * 1000 + ms};
  const std::int64_t days = std::chrono::sys_days(civil).time_since_epoch().count();
  const int seconds = fields.tm_hour * 3600 + fields.tm_min * 60 + fields.tm_sec - *zone;
  return Timestamp{(days * 86400 + seconds) * 1000 + ms};
}

std::optional<Timestamp> to_time(std::string_view text, Timestamp now) {
  if (text == "now") return now;
  if (text == "today") return local_midnight(now, 0);
  if (text == "yesterday") return local_midnight(now, 1);
  std::optional<Duration> ago;
  if (text.starts_with('-')) ago = to_duration(text.substr(1));
  if (text.ends_with(" ago")) ago = to_duration(text.substr(0, text.size() - 4));
  if (ago) return now - ago->count();
  return to_absolute_time(text);
}

Timestamp parse_time(std::string_view text, Timestamp now) {
  if (const std::optional<Timestamp> time = to_time(text, now)) return *time;
  fail(Fault::usage,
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
