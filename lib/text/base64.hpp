#pragma once

#include <string_view>

#include "base/buffer.hpp"

// Base64 with the standard alphabet of RFC 4648.
namespace bark {

void append_base64(Buffer& out, std::string_view bytes);

// Appends the bytes that `text` stands for; its padding may be left out. If it is not base64,
// returns false and leaves `out` as it was.
[[nodiscard]] bool decode_base64(Buffer& out, std::string_view text);

}  // namespace bark
