#pragma once

#include <cstdint>
#include <string_view>

namespace bark {

// To continue a checksum of earlier bytes, pass that checksum as `so_far`.
[[nodiscard]] std::uint32_t crc32c(std::string_view bytes, std::uint32_t so_far = 0);

}  // namespace bark
