#include "json/decimal.hpp"

#include <vector>

#include "support/checks.hpp"
#include "support/random.hpp"

namespace bark {

TEST_CASE("numbers compare by their exact value, however they are written") {
  const std::vector<std::vector<std::string>> rising{
      {"-1e999"},
      {"-10.5", "-1.05e1"},
      {"-10", "-1E+1"},
      {"-1e-999"},
      {"0", "-0", "0.000", "0e99", "-0.0e-5"},
      {"1e-99999999999999999999"},
      {"0.001", "1e-3", "0.00100", "100e-5"},
      {"0.1"},
      {"0.10000000000000000000001"},
      {"100", "1e2", "100.0", "0.001e5"},
      {"100.001"},
      {"9007199254740992"},
      {"9007199254740993", "9.007199254740993e15"},
      {"1e99999999999999999999"},
  };
  for (std::size_t i = 0; i < rising.size(); ++i) {
    for (std::size_t j = 0; j < rising.size(); ++j) {
      for (const std::string& left : rising[i]) {
        for (const std::string& right : rising[j]) {
          CHECK_MESSAGE(((Decimal(left) <=> Decimal(right)) == (i <=> j)), left, " and ", right);
        }
      }
    }
  }
}

TEST_CASE("multiples and integers agree with whole-number arithmetic") {
  Random random;
  for (int round = 0; round < 5000; ++round) {
    const std::int64_t thousandths = random.between(-500, 500) * (random.one_in(2) ? 100 : 1);
    const std::int64_t step = random.between(1, 20) * (random.one_in(2) ? 10 : 1);
    const std::string number = format("{}e-3", thousandths);
    const std::string divisor = format("0.{:03}", step);
    INFO(number, " and ", divisor);
    REQUIRE(Decimal(number).is_multiple_of(Decimal(divisor)) == (thousandths % step == 0));
    REQUIRE(Decimal(number).is_integer() == (thousandths % 1000 == 0));
  }
}

}  // namespace bark
