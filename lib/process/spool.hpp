#pragma once

#include <cstddef>
#include <string_view>

#include "base/buffer.hpp"
#include "process/descriptor.hpp"
#include "process/output.hpp"

namespace bark {

// Holds what a command has printed. Up to `memory_bytes` stay in memory, and the earlier bytes then
// move to an unnamed file in $TMPDIR.
class Spool {
 public:
  Spool() = default;
  explicit Spool(std::size_t memory_bytes) : memory_bytes_(memory_bytes) {}

  [[nodiscard]] std::size_t size() const { return file_bytes_ + memory_.size(); }
  void append(std::string_view bytes);

  // Both leave the spool empty.
  [[nodiscard]] Buffer take();
  void move_to(Output& out);

 private:
  void spill();
  void read_file(std::size_t position, std::size_t size, Buffer& into) const;

  std::size_t memory_bytes_ = SIZE_MAX;
  Descriptor file_;
  std::size_t file_bytes_ = 0;
  Buffer memory_;  // what follows the file's bytes
};

}  // namespace bark
