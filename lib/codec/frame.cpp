#include "codec/frame.hpp"

#include "base/error.hpp"
#include "base/wire.hpp"
#include "codec/crc32c.hpp"

namespace bark {

std::string make_frame(FrameKind kind, std::string_view payload) {
  WireWriter body;
  body(kind.version, payload);
  const std::string frame = std::string(kind.letters) + body.bytes();
  WireWriter checksum;
  checksum(crc32c(frame));
  return frame + checksum.bytes();
}

std::optional<std::string_view> open_frame(FrameKind kind, std::string_view bytes) {
  WireReader wire(bytes);
  if (wire.take(kind.letters.size()) != kind.letters) return std::nullopt;
  std::uint16_t version = 0;
  std::uint32_t size = 0;
  wire(version, size);
  const std::string_view payload = wire.take(size);
  const std::string_view covered = bytes.substr(0, bytes.size() - wire.rest().size());
  std::uint32_t checksum = 0;
  wire(checksum);
  if (!wire.ok() || checksum != crc32c(covered)) return std::nullopt;
  if (version > kind.version) {
    fail(ErrorCode::format_too_new,
         "found {} metadata of version {}, and this bark knows {}; upgrade bark", kind.letters,
         version, kind.version);
  }
  return payload;
}

}  // namespace bark
