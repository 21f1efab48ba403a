#include "json/decimal.hpp"

#include <algorithm>

namespace bark {
namespace {

std::string_view consume_digits(std::string_view& text) {
  std::size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

// `text` is what follows the 'e'.
std::int64_t exponent_of(std::string_view text) {
  constexpr std::int64_t max_exponent = 1'000'000'000'000'000'000;
  std::int64_t exponent = 0;
  for (const char digit : text.substr(text[0] == '+' || text[0] == '-' ? 1 : 0)) {
    exponent = exponent >= max_exponent / 10 ? max_exponent : exponent * 10 + (digit - '0');
  }
  return text[0] == '-' ? -exponent : exponent;
}

}  // namespace

Decimal::Decimal(std::string_view number) : sign_(number[0] == '-' ? -1 : 1) {
  if (sign_ < 0) number.remove_prefix(1);
  whole_ = consume_digits(number);
  if (number.starts_with('.')) {
    number.remove_prefix(1);
    fraction_ = consume_digits(number);
  }
  if (whole_[0] == '0') whole_ = {};
  magnitude_ = static_cast<std::int64_t>(whole_.size());
  if (!number.empty()) magnitude_ += exponent_of(number.substr(1));

  for (; whole_.empty() && fraction_.starts_with('0'); --magnitude_) fraction_.remove_prefix(1);
  while (fraction_.ends_with('0')) fraction_.remove_suffix(1);
  while (fraction_.empty() && whole_.ends_with('0')) whole_.remove_suffix(1);
  if (digit_count() == 0) magnitude_ = sign_ = 0;
}

bool Decimal::is_multiple_of(const Decimal& divisor) const {
  if (sign_ == 0) return true;
  // Scale both numbers until the divisor is just its digits. The dividend is then its digits
  // followed by `zeros` zeros.
  const std::int64_t zeros =
      (magnitude_ - digit_count()) - (divisor.magnitude_ - divisor.digit_count());
  if (zeros < 0) return false;
  std::uint64_t modulus = 0;
  for (std::int64_t i = 0; i < divisor.digit_count(); ++i) {
    modulus = modulus * 10 + divisor.digit(i);
  }
  // Each zero adds a factor of 2 and of 5. The modulus has fewer than 64 of either, so more zeros
  // change nothing.
  const std::int64_t length = digit_count() + std::min<std::int64_t>(zeros, 64);
  std::uint64_t remainder = 0;
  for (std::int64_t i = 0; i < length && modulus > 1; ++i) {
    remainder = (remainder * 10 + (i < digit_count() ? digit(i) : 0)) % modulus;
  }
  return remainder == 0;
}

std::strong_ordering Decimal::operator<=>(const Decimal& other) const {
  if (sign_ != other.sign_) return sign_ <=> other.sign_;
  if (magnitude_ != other.magnitude_) return sign_ * magnitude_ <=> sign_ * other.magnitude_;
  const std::int64_t shared = std::min(digit_count(), other.digit_count());
  for (std::int64_t i = 0; i < shared; ++i) {
    if (digit(i) != other.digit(i)) return sign_ * digit(i) <=> sign_ * other.digit(i);
  }
  return sign_ * digit_count() <=> sign_ * other.digit_count();
}

}  // namespace bark
