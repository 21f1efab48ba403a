#include "codec/crc32c.hpp"

#include <isa-l/crc.h>

#include "base/limits.hpp"

namespace bark {

std::uint32_t crc32c(std::string_view bytes, std::uint32_t so_far) {
  std::uint32_t state = ~so_far;
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, gib);  // ISA-L's length is an int
    auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(piece.data()));
    state = crc32_iscsi(data, static_cast<int>(piece.size()), state);
    bytes.remove_prefix(piece.size());
  }
  return ~state;
}

}  // namespace bark
