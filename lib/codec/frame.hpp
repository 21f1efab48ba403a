#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// The envelope of every binary metadata file: a four-letter kind, a 16-bit version, a 32-bit
// length, the payload, and a CRC-32C of all that.
namespace bark {

struct FrameKind {
  std::string_view letters;
  std::uint16_t version;
};

[[nodiscard]] std::string make_frame(FrameKind kind, std::string_view payload);

// The payload of the frame that `bytes` start with, or nothing if there is no intact one. Throws
// for an intact frame of a newer version, which must never be taken for damage and rebuilt.
[[nodiscard]] std::optional<std::string_view> open_frame(FrameKind kind, std::string_view bytes);

}  // namespace bark
