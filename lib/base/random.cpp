#include "base/random.hpp"

#include <sys/random.h>

#include "base/error.hpp"

namespace bark {

std::uint64_t random_number() {
  std::uint64_t number = 0;
  while (getrandom(&number, sizeof number, 0) < 0) {
    if (errno != EINTR) fail_system(errno, "cannot get random bytes");
  }
  return number;
}

std::string random_id() { return format("{:016x}{:016x}", random_number(), random_number()); }

}  // namespace bark
