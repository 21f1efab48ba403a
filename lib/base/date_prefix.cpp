// Dates that other text follows, as in a log's line. What comes after the time is taken for a zone
// only if it can hardly be anything else.
#include <algorithm>
#include <array>
#include <cctype>

#include "base/date_fields.hpp"
#include "base/error.hpp"
#include "base/quote.hpp"
#include "base/time_zone.hpp"

namespace bark {
namespace {

bool starts_with_alnum(std::string_view text) {
  return !text.empty() && std::isalnum(static_cast<unsigned char>(text[0])) != 0;
}

// The word of capitals at the start of `text`, after at most one space.
std::string_view leading_capitals(std::string_view text) {
  if (text.starts_with(' ')) text.remove_prefix(1);
  const std::string_view word(
      text.begin(), std::ranges::find_if(text, [](char byte) { return byte < 'A' || byte > 'Z'; }));
  return starts_with_alnum(text.substr(word.size())) ? "" : word;
}

void consume_through(std::string_view& text, std::string_view part) {
  text.remove_prefix(part.end() - text.begin());
}

void consume_meridiem(std::string_view& text, std::tm& civil) {
  const std::string_view rest = text.substr(text.starts_with(' ') ? 1 : 0);
  const std::string_view word = rest.substr(0, 2);
  const bool is_pm = word == "PM" || word == "pm";
  if ((!is_pm && word != "AM" && word != "am") || starts_with_alnum(rest.substr(2))) return;
  if (civil.tm_hour < 1 || civil.tm_hour > 12) return;
  civil.tm_hour = civil.tm_hour % 12 + (is_pm ? 12 : 0);
  consume_through(text, word);
}

// Returns a name such as Europe/Berlin, if one follows a space.
std::string_view leading_zone_name(std::string_view text) {
  constexpr std::array areas{" Africa/",    " America/", " Asia/",   " Atlantic/",
                             " Australia/", " Europe/",  " Indian/", " Pacific/"};
  const auto is_first = [&](std::string_view area) { return text.starts_with(area); };
  if (std::ranges::none_of(areas, is_first)) return {};
  text.remove_prefix(1);
  return text.substr(0, text.find_first_of(" ]),\""));
}

bool consume_offset(std::string_view& text, DateFields& fields) {
  std::string_view rest = text.substr(text.starts_with(' ') ? 1 : 0);
  std::tm zone{};
  if (rest.find_first_of("+-") != 0 || !consume_format(rest, "%z", zone)) return false;
  const std::chrono::seconds offset(zone.tm_gmtoff);
  const bool is_decimal = rest.starts_with('.') && count_digits(rest.substr(1)) > 0;
  const bool is_real = std::chrono::abs(offset) <= std::chrono::hours(14) &&
                       offset % std::chrono::minutes(15) == std::chrono::seconds(0);
  if (starts_with_alnum(rest) || is_decimal || !is_real) return false;
  fields.offset = offset;
  text = rest;
  return true;
}

// Most abbreviations end in ST or DT, for standard and daylight time. So do some words.
bool looks_like_zone(std::string_view word) {
  constexpr std::string_view words = " POST HOST LIST TEST LAST LOST REST COST DEST FAST JUST DST ";
  constexpr std::string_view others = " CAT EAT HKT MSK PKT SGT WAT WET WIB WIT WITA ";
  if (others.find(format(" {} ", word)) != std::string_view::npos) return true;
  return word.size() >= 3 && word.size() <= 4 && (word.ends_with("ST") || word.ends_with("DT")) &&
         words.find(format(" {} ", word)) == std::string_view::npos;
}

// Returns the word after the time if that seems to be an unknown zone.
std::string_view consume_zone(std::string_view& text, DateFields& fields) {
  if (consume_offset(text, fields)) return {};
  if (const std::string_view name = leading_zone_name(text); !name.empty()) {
    consume_through(text, name);
    const char* const local = std::getenv("TZ");  // NOLINT(concurrency-mt-unsafe): nothing sets it
    return local != nullptr && std::string_view(local).ends_with(name) ? "" : name;
  }
  const std::string_view word = leading_capitals(text);
  if (word.empty() || (word.size() == 1 && text[0] == ' ')) return {};
  DateFields named = fields;
  named.zone_name = word;
  const bool is_known = named.resolve({{}, 2000}).has_value();
  if (!is_known && !looks_like_zone(word)) return {};
  consume_through(text, word);
  if (!is_known) return word;
  // As in GMT+0100.
  if (text.starts_with(' ') || !consume_offset(text, fields)) fields.zone_name = word;
  return {};
}

std::optional<DatePrefix> read_prefix(const std::string_view whole, const DateFormat& format,
                                      YearRule rule) {
  const bool is_syslog = format.start.starts_with("%b %d %H") && format.end.empty();
  std::string_view text = whole;
  DateFields fields;
  if (!consume_format(text, format.start, fields.civil) || count_digits(text) > 0) return {};
  if (format.start.ends_with("%M") && text.starts_with(':')) return {};  // the seconds are bad
  if (format.start.ends_with("%S")) fields.milliseconds = consume_optional_fraction(text);
  consume_meridiem(text, fields.civil);
  // In syslog the host's name follows, and may be any word.
  const std::string_view unknown_zone = is_syslog ? "" : consume_zone(text, fields);
  if (!format.end.empty() &&
      (!consume_format(text, format.end, fields.civil) || starts_with_alnum(text))) {
    return {};
  }
  if (fields.has_year() && (fields.year() < 1970 || fields.year() > 2100)) return {};
  const std::optional<ParsedDate> date = fields.resolve(rule);
  if (!date) return {};
  return DatePrefix{*date, whole.size() - text.size(), std::string(unknown_zone)};
}

}  // namespace

// A comma may also separate fields, so it needs a usual number of digits after it.
int consume_optional_fraction(std::string_view& text) {
  const std::size_t digits = text.empty() ? 0 : count_digits(text.substr(1));
  if (digits == 0 || (text[0] != '.' && (text[0] != ',' || digits % 3 != 0))) return 0;
  text.remove_prefix(1);
  return consume_milliseconds(text);
}

std::optional<DatePrefix> parse_date_prefix(std::string_view text, YearRule rule) {
  const DateText terminated(text);
  const std::size_t digits = count_digits(text);
  for (const DateFormat& candidate : date_formats()) {
    if (!candidate.may_fit(terminated.view(), digits) ||
        candidate.start.find("%M") == std::string_view::npos) {
      continue;
    }
    if (auto found = read_prefix(terminated.view(), candidate, rule)) return found;
  }
  return std::nullopt;
}

bool may_continue_date(std::string_view rest) {
  if (!rest.starts_with(' ')) return starts_with_alnum(rest) || rest.find_first_of("+-.,") == 0;
  if (rest.starts_with(" am") || rest.starts_with(" pm") || !leading_zone_name(rest).empty()) {
    return true;
  }
  rest.remove_prefix(1);
  const bool has_sign = rest.starts_with('+') || rest.starts_with('-');
  if (count_digits(rest.substr(has_sign ? 1 : 0)) > 0) return true;
  const std::string_view word = leading_capitals(rest);
  return word.size() >= 2 && word.size() <= 5 && word != "INFO" && word != "WARN" &&
         word != "ERROR" && word != "DEBUG";
}

CustomDateFormat::CustomDateFormat(std::string_view text) : text_(text), steps_(1) {
  bool has_day = false;
  while (!text.empty()) {
    const std::size_t size = text[0] != '%' ? 1 : text.find_first_not_of("-_0^#EO", 1) + 1;
    const std::string_view item = text.substr(0, std::max<std::size_t>(size, 1));
    const char conversion = item.size() > 1 ? item.back() : '\0';
    const auto is_one_of = [&](std::string_view all) {
      return all.find(conversion) != std::string_view::npos;
    };
    has_day = has_day || is_one_of("dejFDcxs");
    has_fraction_ = has_fraction_ || conversion == 'f';
    has_offset_ = has_offset_ || is_one_of("zs");
    if (is_one_of("fZ")) steps_.emplace_back();
    steps_.back() += item;
    if (is_one_of("fZSTs")) steps_.emplace_back();
    text.remove_prefix(item.size());
  }
  std::erase(steps_, "");
  if (has_day) return;
  fail(ErrorKind::usage, "{} has no day; write it as for strptime, such as '%d/%m/%Y %H:%M:%S'",
       quote(text_));
}

std::optional<DatePrefix> CustomDateFormat::parse_prefix(std::string_view text,
                                                         YearRule rule) const {
  const DateText terminated(text);
  text = terminated.view();
  DateFields fields;
  for (const std::string& step : steps_) {
    if (step == "%f") {
      if (count_digits(text) == 0) return std::nullopt;
      fields.milliseconds = consume_milliseconds(text);
    } else if (step == "%Z") {
      fields.zone_name = leading_capitals(text);
      if (fields.zone_name.empty()) return std::nullopt;
      consume_through(text, fields.zone_name);
    } else {
      if (!consume_format(text, step, fields.civil)) return std::nullopt;
      const bool ends_in_seconds =
          step.ends_with("%S") || step.ends_with("%T") || step.ends_with("%s");
      if (ends_in_seconds && !has_fraction_) fields.milliseconds = consume_optional_fraction(text);
    }
  }
  // strptime() takes a year of any length, so %Y would read 24 as the year 24.
  if (count_digits(text) > 0 || (fields.has_year() && fields.year() < 1970)) return std::nullopt;
  if (has_offset_) fields.offset = std::chrono::seconds(fields.civil.tm_gmtoff);
  const std::optional<ParsedDate> date = fields.resolve(rule);
  if (!date) return std::nullopt;
  return DatePrefix{*date, terminated.view().size() - text.size()};
}

}  // namespace bark
