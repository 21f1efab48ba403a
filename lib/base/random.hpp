#pragma once

#include <cstdint>
#include <string>

namespace bark {

// Both functions use getrandom(2). An id is 128 random bits in hexadecimal.
[[nodiscard]] std::uint64_t random_number();
[[nodiscard]] std::string random_id();

}  // namespace bark
