#pragma once

#include <compare>
#include <cstdint>
#include <string_view>

namespace bark {

// A JSON number, exactly: no digit is lost to a double. It views its text. The one limit is on the
// written exponent, which counts as 10^18 if it is larger.
class Decimal {
 public:
  // `number` is well formed.
  explicit Decimal(std::string_view number);

  [[nodiscard]] int sign() const { return sign_; }
  [[nodiscard]] bool is_integer() const { return magnitude_ >= digit_count(); }

  // The number is 0.DIGITS times ten to the magnitude. The digits neither start nor end with 0, so
  // zero has none.
  [[nodiscard]] std::int64_t magnitude() const { return magnitude_; }
  [[nodiscard]] std::int64_t digit_count() const {
    return static_cast<std::int64_t>(whole_.size() + fraction_.size());
  }
  [[nodiscard]] int digit(std::int64_t index) const {
    const auto at = static_cast<std::size_t>(index);
    return (at < whole_.size() ? whole_[at] : fraction_[at - whole_.size()]) - '0';
  }

  // `divisor` is not zero, and has at most max_divisor_digits digits.
  [[nodiscard]] bool is_multiple_of(const Decimal& divisor) const;
  static constexpr std::int64_t max_divisor_digits = 18;

  std::strong_ordering operator<=>(const Decimal& other) const;
  bool operator==(const Decimal& other) const { return std::is_eq(*this <=> other); }

 private:
  std::string_view whole_;     // the digits that were written before the point
  std::string_view fraction_;  // and after it
  std::int64_t magnitude_ = 0;
  int sign_ = 0;
};

}  // namespace bark
