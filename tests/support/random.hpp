#pragma once

#include <cstdint>
#include <string>

namespace bark {

// A seeded generator. The seed is $BARK_TEST_SEED, or else fixed, and is printed.
class Random {
 public:
  Random();
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next();
  // Both ends are included.
  std::int64_t between(std::int64_t least, std::int64_t most);
  bool one_in(std::int64_t cases) { return between(1, cases) == 1; }
  std::string bytes(std::int64_t size);

 private:
  std::uint64_t state_;
};

}  // namespace bark
