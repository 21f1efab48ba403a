#include "support/random.hpp"

#include <cstdlib>
#include <iostream>

namespace bark {

Random::Random() : state_(1) {
  if (const char* given = std::getenv("BARK_TEST_SEED")) state_ = std::stoull(given);
  std::cout << "BARK_TEST_SEED=" << state_ << '\n' << std::flush;
}

// SplitMix64, which gives the same numbers with every standard library.
std::uint64_t Random::next() {
  std::uint64_t bits = state_ += 0x9e3779b97f4a7c15ULL;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebULL;
  return bits ^ (bits >> 31U);
}

std::int64_t Random::between(std::int64_t least, std::int64_t most) {
  return least + static_cast<std::int64_t>(next() % static_cast<std::uint64_t>(most - least + 1));
}

std::string Random::bytes(std::int64_t size) {
  std::string made(size, '\0');
  for (char& byte : made) byte = static_cast<char>(next());
  return made;
}

}  // namespace bark
