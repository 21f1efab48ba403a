#pragma once

#include <cstdint>
#include <string_view>

namespace bark {

// CRC-32C in hardware. To go on from earlier bytes, pass their result as `so_far`.
[[nodiscard]] std::uint32_t crc32c(std::string_view bytes, std::uint32_t so_far = 0);

}  // namespace bark
