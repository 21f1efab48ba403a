#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace bark {

// In lower-case hex.
[[nodiscard]] std::string sha256(std::string_view bytes);
// CRC-64/XZ. To continue a checksum of earlier bytes, pass that checksum as `so_far`.
[[nodiscard]] std::uint64_t crc64(std::string_view bytes, std::uint64_t so_far = 0);

}  // namespace bark
