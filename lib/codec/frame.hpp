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

// Returns the payload of the frame at the start of `bytes`, or nullopt if it is not intact. An
// intact frame of a newer version throws, so that it is never rebuilt as if it were damaged.
[[nodiscard]] std::optional<std::string_view> open_frame(FrameKind kind, std::string_view bytes);

}  // namespace bark
