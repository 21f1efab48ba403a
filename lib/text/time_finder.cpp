// Detection looks for a time of day, which nothing else in a log resembles, and then for a date
// that ends in it. So a number alone is never taken for a date.
#include "text/time_finder.hpp"

#include <cctype>

#include "base/date_fields.hpp"
#include "base/quote.hpp"
#include "base/time.hpp"

namespace bark {
namespace {

// As in "Wednesday, 27 September 2024 10".
constexpr std::size_t max_bytes_before_colon = 34;
constexpr std::size_t max_bytes_after_colon = 46;

bool is_digit_at(std::string_view text, std::size_t at) {
  return at < text.size() && text[at] >= '0' && text[at] <= '9';
}

// As in ESC [ 32 m.
bool ends_with_colour_code(std::string_view text) {
  if (!text.ends_with('m')) return false;
  text.remove_suffix(1);
  return text.substr(0, text.find_last_not_of("0123456789;") + 1).ends_with("\x1b[");
}

// Web pages put a no-break space in a date, and Java puts a narrow one before AM and PM. Returns
// nullopt if there is neither near the colon.
std::optional<std::string> with_plain_spaces(std::string_view record, std::size_t colon) {
  const std::size_t start = colon - std::min(colon, max_bytes_before_colon);
  const std::string_view near = record.substr(start, colon - start + max_bytes_after_colon);
  unsigned char bits = 0;
  for (const char byte : near) bits |= static_cast<unsigned char>(byte);
  if (bits < 0x80) return std::nullopt;
  std::string plain(near);
  for (const std::string_view space : {"\u00a0", "\u202f"}) {
    for (std::size_t at = 0; (at = plain.find(space, at)) != std::string::npos;) {
      plain.replace(at, space.size(), " ");
    }
  }
  return plain == near ? std::nullopt : std::optional(plain);
}

bool starts_word(std::string_view text, std::size_t at) {
  const auto is_alnum = [](unsigned char byte) { return std::isalnum(byte) != 0; };
  return is_alnum(text[at]) &&
         (at == 0 || !is_alnum(text[at - 1]) || ends_with_colour_code(text.substr(0, at)));
}

// Whether the colon at `at` may be the first in a time of day.
bool may_follow_hour(std::string_view text, std::size_t at) {
  return at > 0 && is_digit_at(text, at - 1) && is_digit_at(text, at + 1) &&
         is_digit_at(text, at + 2) && !is_digit_at(text, at + 3);
}

// Consumes the seconds and any fraction, as parse_date_prefix() does, and returns milliseconds.
std::optional<std::int64_t> consume_seconds(std::string_view& text) {
  if (count_digits(text) != 2 || text[0] > '5') return std::nullopt;
  const std::int64_t whole = (text[0] - '0') * 10'000 + (text[1] - '0') * 1000;
  text.remove_prefix(2);
  return whole + consume_optional_fraction(text);
}

// Finds a date in ISO 8601's basic notation, such as 20240305T102030Z, that starts before `end`.
std::optional<ParsedDate> find_basic_date(std::string_view text, std::size_t end, YearRule rule) {
  constexpr std::size_t date_digits = 8;
  const std::string_view searched = text.substr(0, end);
  for (std::size_t at = searched.find('T', date_digits); at != std::string_view::npos;
       at = searched.find('T', at + 1)) {
    const std::size_t start = at - date_digits;
    if (!is_digit_at(text, at - 1) || count_digits(text.substr(at + 1)) != 6) continue;
    if (!starts_word(text, start)) continue;
    if (const auto found = parse_date_prefix(text.substr(start), rule)) return found->date;
  }
  return std::nullopt;
}

// Returns a date of numbers alone, with its time, if one comes just before the colon.
std::optional<std::string_view> numeric_date_before(std::string_view text, std::size_t colon) {
  static const GroupRegex date(
      R"((?:^|[^\d./-])(\d{1,4}[-/.]\d\d?(?:[-/.]\d{2,4})?[ T,:_-]{1,3}\d\d?:\d\d)$)");
  const std::size_t start = colon - std::min(colon, max_bytes_before_colon);
  return date.first_group(text.substr(start, colon + 3 - start));
}

}  // namespace

FoundTime TimeFinder::find(std::string_view record, Timestamp written) {
  if (options_.time_pattern) return from_group(record, written);
  if (options_.time_format) return search_by_format(record, written);
  // In Docker's JSON lines the message comes first, and may have a date of its own.
  if (record.starts_with(R"({"log":)")) {
    static const FieldPath time_field = FieldPath::parse("time");
    const std::optional<JsonValue> time = time_field.find(record).value;
    if (time && time->kind() == JsonKind::string) record = time->between_quotes();
  }
  return detect(record, written);
}

std::optional<ParsedDate> TimeFinder::parse(std::string_view text, Timestamp written) const {
  const YearRule rule(written, options_.year);
  if (!options_.time_format) return parse_date(text, rule);
  const std::optional<DatePrefix> found = options_.time_format->parse_prefix(text, rule);
  return found && found->size == text.size() ? std::optional(found->date) : std::nullopt;
}

FoundTime TimeFinder::from_group(std::string_view record, Timestamp written) const {
  const std::optional<std::string_view> text = options_.time_pattern->first_group(record);
  if (!text) return {};
  if (const std::optional<ParsedDate> date = parse(*text, written)) return {date};
  if (options_.time_format) {
    return {.problem = format("{} does not fit the time format {}", quote(*text),
                              quote(options_.time_format->text()))};
  }
  const std::optional<Timestamp> epoch = to_epoch_time(*text);
  if (epoch && usual_times.contains(*epoch)) return {ParsedDate{*epoch}};
  return {.problem = format("{} is not a time in a known form", quote(*text)) +
                     hint(Hint::time_format_needed)};
}

FoundTime TimeFinder::search_by_format(std::string_view record, Timestamp written) const {
  const char first = options_.time_format->text().front();
  for (std::size_t at = 0; at < record.size(); ++at) {
    if (first == '%' ? !starts_word(record, at) : record[at] != first) continue;
    const auto found =
        options_.time_format->parse_prefix(record.substr(at), {written, options_.year});
    if (found) return {found->date};
  }
  return {};
}

FoundTime TimeFinder::detect(std::string_view record, Timestamp written) {
  FoundTime found;
  std::size_t colon = record.find(':');
  for (; colon != std::string_view::npos; colon = record.find(':', colon + 1)) {
    if (!may_follow_hour(record, colon)) continue;
    if (const std::optional<std::string> plain = with_plain_spaces(record, colon)) {
      found = detect(*plain, written);
    } else {
      found = read_around(record, colon, written);
    }
    if (found.date || !found.problem.empty()) break;
  }
  if (const auto basic = find_basic_date(record, colon, {written, options_.year})) return {basic};
  return found;
}

FoundTime TimeFinder::read_around(std::string_view record, std::size_t colon, Timestamp written) {
  if (const std::optional<ParsedDate> date = as_recent(record, colon)) return {date};
  for (std::size_t at = colon - std::min(colon, max_bytes_before_colon); at < colon; ++at) {
    if (!starts_word(record, at)) continue;
    const auto found = parse_date_prefix(record.substr(at), {written, options_.year});
    if (!found || at + found->size <= colon) continue;
    const std::string_view text = record.substr(at, found->size);
    if (!found->unknown_zone.empty()) {
      return {.problem = format("{} has the zone {}, which is unknown or ambiguous; set TZ to it",
                                quote(text), found->unknown_zone)};
    }
    remember(text, colon - at, found->date);
    return {found->date};
  }
  const std::optional<std::string_view> numeric = numeric_date_before(record, colon);
  if (!numeric) return {};
  return {.problem =
              format("the order of the day, month and year in {} is not certain", quote(*numeric)) +
              hint(Hint::time_format_needed)};
}

std::optional<ParsedDate> TimeFinder::as_recent(std::string_view record, std::size_t colon) const {
  if (recent_.before.empty() || colon < recent_.colon) return std::nullopt;
  const std::size_t start = colon - recent_.colon;
  std::string_view rest = record.substr(start);
  if (!rest.starts_with(recent_.before) || !starts_word(record, start)) return std::nullopt;
  rest.remove_prefix(recent_.before.size());
  const std::optional<std::int64_t> milliseconds = consume_seconds(rest);
  if (!milliseconds || !rest.starts_with(recent_.after) ||
      may_continue_date(rest.substr(recent_.after.size()))) {
    return std::nullopt;
  }
  return ParsedDate{recent_.minute.time + *milliseconds, recent_.minute.is_local};
}

void TimeFinder::remember(std::string_view date, std::size_t colon, ParsedDate parsed) {
  // In the common log format, the first colon follows the year.
  const bool follows_year = colon >= 4 && count_digits(date.substr(colon - 4)) == 4;
  const std::size_t seconds = colon + (follows_year ? 7 : 4);
  recent_.before.clear();
  if (seconds + 2 > date.size() || date[seconds - 1] != ':') return;
  std::string_view rest = date.substr(seconds);
  const std::optional<std::int64_t> milliseconds = consume_seconds(rest);
  if (!milliseconds) return;
  recent_.before = date.substr(0, seconds);
  recent_.after = rest;
  recent_.colon = colon;
  recent_.minute = {parsed.time - *milliseconds, parsed.is_local};
}

}  // namespace bark
