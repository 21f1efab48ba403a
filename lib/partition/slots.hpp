#pragma once

#include <optional>
#include <string>

#include "codec/frame.hpp"
#include "fs/file.hpp"

// Stores a small value that is rewritten in place. Two checksummed slots in separate 4 KiB blocks
// are written alternately, so a torn write or read still leaves the previous value.
namespace bark {

inline constexpr std::int64_t slot_bytes = 4096;

struct SlotValue {
  std::int64_t sequence = 0;  // increases by one with each write
  std::string payload;
  bool other_is_intact = false;  // set by read_slots(): the older slot is intact too
};

// Returns the newer intact slot of the pair at `position`. It rereads before giving up.
[[nodiscard]] std::optional<SlotValue> read_slots(const File& file, FrameKind kind,
                                                  FilePosition position = {});

// The caller holds the lock that guards the value. Nothing is synced.
void write_slot(File& file, FrameKind kind, const SlotValue& value, FilePosition position = {});

}  // namespace bark
