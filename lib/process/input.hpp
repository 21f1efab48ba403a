#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "base/time.hpp"

namespace bark {

// Something that is read once, from front to back: stdin, a file, a FIFO or a device. Every failure
// throws an Error that names it.
class Input {
 public:
  // "-" is stdin. It does not wait for a FIFO's writer.
  explicit Input(const std::string& operand);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input();

  // Fails as the constructor would, but does not disturb the writer of a FIFO.
  static void check(const std::string& operand);

  // For messages: "stdin", or the operand made printable.
  [[nodiscard]] static std::string name_of(const std::string& operand);
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_terminal() const;
  // For a regular file, which never keeps its reader waiting: what it had to give when opened.
  [[nodiscard]] std::optional<std::int64_t> size() const { return size_; }
  // When a regular file was last written.
  [[nodiscard]] std::optional<Timestamp> modified() const { return modified_; }

  // True as soon as there is more to read, or the end has come. False at the deadline, which may be
  // in the past, and on a signal.
  [[nodiscard]] bool wait(Clock::time_point deadline) const;
  // Call after a wait() that gave true. Gives how much it read, 0 at the end, or nothing if it was
  // interrupted or another reader was quicker.
  [[nodiscard]] std::optional<std::size_t> read(std::span<char> into);
  // All the rest, or nothing if that is more than `most_bytes`.
  [[nodiscard]] std::optional<std::string> read_all(std::int64_t most_bytes);

 private:
  std::string name_;
  int descriptor_ = 0;
  std::optional<std::int64_t> size_;
  std::optional<Timestamp> modified_;
  std::int64_t total_read_ = 0;
};

}  // namespace bark
