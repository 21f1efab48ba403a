#pragma once

#include <cstdint>
#include <string>

namespace bark {

// From the kernel's generator.
[[nodiscard]] std::uint64_t random_number();
// 128 random bits in hexadecimal.
[[nodiscard]] std::string random_id();

}  // namespace bark
