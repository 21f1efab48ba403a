#include "partition/slots.hpp"

#include <array>

#include "base/wire.hpp"

namespace bark {
namespace {

std::optional<SlotValue> decode_slot(FrameKind kind, std::string_view bytes) {
  const std::optional<std::string_view> frame = open_frame(kind, bytes);
  if (!frame) return std::nullopt;
  WireReader wire(*frame);
  SlotValue value;
  wire(value.sequence);
  if (!wire.ok() || value.sequence < 0) return std::nullopt;
  value.payload = wire.rest();
  return value;
}

}  // namespace

std::optional<SlotValue> read_slots(const File& file, FrameKind kind, FilePosition position) {
  std::array<char, 2 * slot_bytes> blocks;  // NOLINT(*-member-init): the read fills it
  for (int attempt = 0; attempt < 8; ++attempt) {
    const std::string_view bytes(blocks.data(), file.read_at(position, blocks));
    const std::string_view first = bytes.substr(0, slot_bytes);
    std::optional<SlotValue> even = decode_slot(kind, first);
    std::optional<SlotValue> odd = decode_slot(kind, bytes.substr(first.size()));
    if (even && odd) even->other_is_intact = odd->other_is_intact = true;
    if (even && (!odd || even->sequence > odd->sequence)) return even;
    if (odd) return odd;
  }
  return std::nullopt;
}

void write_slot(File& file, FrameKind kind, const SlotValue& value, FilePosition position) {
  WireWriter wire;
  wire(value.sequence);
  std::string block = make_frame(kind, wire.bytes() + value.payload);
  // Write the whole block, so that later writes need no more disk space.
  block.resize(slot_bytes);
  file.write_at(position + value.sequence % 2 * slot_bytes, block);
}

}  // namespace bark
