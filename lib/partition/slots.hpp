#pragma once

#include <optional>
#include <string>

#include "codec/frame.hpp"
#include "fs/file.hpp"

// A small value that is rewritten in place: two checksummed slots, in separate 4 KiB blocks, that
// are written in turn. A torn write or a torn read thus leaves the value before it.
namespace bark {

inline constexpr std::int64_t slot_bytes = 4096;

struct SlotValue {
  std::int64_t sequence = 0;  // one more for each write
  std::string payload;
  bool other_is_intact = false;  // as read: whether the older slot is
};

// The newer intact slot of the pair at `position`. It reads again before it says that neither is.
[[nodiscard]] std::optional<SlotValue> read_slots(const File& file, FrameKind kind,
                                                  FilePosition position = {});

// The caller holds the lock that guards the value. Nothing is synced.
void write_slot(File& file, FrameKind kind, const SlotValue& value, FilePosition position = {});

}  // namespace bark
