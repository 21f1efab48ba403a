#pragma once

#include <compare>
#include <cstdint>
#include <string_view>

namespace bark {

// An exact view of a JSON number's text, which loses no digit to a double. A written exponent is
// clamped to 10^18.
class Decimal {
 public:
  // `number` must be a valid JSON number.
  explicit Decimal(std::string_view number);

  [[nodiscard]] int sign() const { return sign_; }
  [[nodiscard]] bool is_integer() const { return magnitude_ >= digit_count(); }

  // The value is 0.DIGITS * 10^magnitude. DIGITS has no leading or trailing 0, so zero has no
  // digits.
  [[nodiscard]] std::int64_t magnitude() const { return magnitude_; }
  [[nodiscard]] std::int64_t digit_count() const {
    return static_cast<std::int64_t>(whole_.size() + fraction_.size());
  }
  [[nodiscard]] int digit(std::int64_t index) const {
    const auto at = static_cast<std::size_t>(index);
    return (at < whole_.size() ? whole_[at] : fraction_[at - whole_.size()]) - '0';
  }

  // `divisor` must be nonzero, with at most max_divisor_digits digits.
  [[nodiscard]] bool is_multiple_of(const Decimal& divisor) const;
  static constexpr std::int64_t max_divisor_digits = 18;

  std::strong_ordering operator<=>(const Decimal& other) const;
  bool operator==(const Decimal& other) const { return std::is_eq(*this <=> other); }

 private:
  std::string_view whole_;     // the digits before the point
  std::string_view fraction_;  // the digits after the point
  std::int64_t magnitude_ = 0;
  int sign_ = 0;
};

}  // namespace bark
