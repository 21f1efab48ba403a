#pragma once

#include <array>
#include <chrono>
#include <ctime>
#include <span>

#include "base/date.hpp"

// What the parsers of dates share.
namespace bark {

// A date is parsed in four steps: `start` by strptime(), an optional fraction of a second, an
// optional zone, and `end` by strptime(). The first format that fits wins.
struct DateFormat {
  // These bound the number of leading digits. Without them, strptime() would read 03-04-26 as year
  // 3.
  std::size_t min_digits;
  std::size_t max_digits;
  std::string_view start;
  std::string_view end;
  // This letter must occur in the text. Looking for it is much cheaper than a failed strptime().
  char letter = 0;

  [[nodiscard]] bool may_fit(std::string_view text, std::size_t leading_digits) const {
    return leading_digits >= min_digits && leading_digits <= max_digits &&
           (letter == 0 || text.find(letter) != std::string_view::npos);
  }
};

[[nodiscard]] std::span<const DateFormat> date_formats();

struct DateFields {
  static constexpr int no_year = -1901;  // tm_year of the year before 0000

  std::tm civil{.tm_year = no_year};
  int milliseconds = 0;
  std::optional<std::chrono::seconds> offset;
  std::string_view zone_name;

  [[nodiscard]] bool has_year() const { return civil.tm_year != no_year; }
  [[nodiscard]] int year() const { return civil.tm_year + 1900; }
  // Returns nullopt if there is no such date or zone.
  [[nodiscard]] std::optional<ParsedDate> resolve(YearRule rule) const;
};

// A copy of the start of a text, with the NUL after it that strptime() needs.
class DateText {
 public:
  static constexpr std::size_t max_bytes = 127;

  explicit DateText(std::string_view text) : size_(text.copy(bytes_.data(), max_bytes)) {}
  [[nodiscard]] std::string_view view() const { return {bytes_.data(), size_}; }

 private:
  std::array<char, max_bytes + 1> bytes_{};
  std::size_t size_;
};

[[nodiscard]] std::size_t count_digits(std::string_view text);
// Consumes a point or a comma and the digits after it, if there are any, and returns milliseconds.
[[nodiscard]] int consume_optional_fraction(std::string_view& text);
// `text` must end where its DateText does, and `format` with a NUL.
bool consume_format(std::string_view& text, std::string_view pattern, std::tm& fields);

}  // namespace bark
