#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/buffer.hpp"

// Kafka's compression codecs, framed as its clients frame them. Each thread has its own state.
namespace bark {

// The values are those of a batch's attributes field.
enum class Codec : std::uint8_t { none, gzip, snappy, lz4, zstd };

inline constexpr std::array<std::string_view, 5> codec_names{"none", "gzip", "snappy", "lz4",
                                                             "zstd"};

[[nodiscard]] constexpr std::string_view name_of(Codec codec) {
  return codec_names.at(static_cast<std::size_t>(codec));
}

// Throws a usage error that lists the names.
[[nodiscard]] Codec parse_codec(std::string_view name);

// Appends the compressed bytes to `out`.
void compress(Codec codec, std::string_view plain, Buffer& out);

// Replaces the content of `out`. A malformed stream throws ErrorKind::damaged. Output of more than
// `limit` bytes throws ErrorKind::failure, before much more than that is allocated.
void decompress(Codec codec, std::string_view packed, Buffer& out, std::size_t limit);

}  // namespace bark
