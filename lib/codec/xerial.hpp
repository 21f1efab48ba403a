#pragma once

#include <string_view>

namespace bark {

// Java's framing of snappy: this header (a magic and two versions), then chunks that are each a
// 32-bit length and a raw block. librdkafka writes one raw block with no framing.
inline constexpr std::string_view xerial_header{"\x82SNAPPY\0\0\0\0\1\0\0\0\1", 16};
inline constexpr std::string_view xerial_magic = xerial_header.substr(0, 8);

}  // namespace bark
