#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "base/time.hpp"

namespace bark {

// A stream that is read once, from start to end: stdin, a file, a FIFO or a device. Every failure
// throws an Error that names it.
class Input {
 public:
  // "-" is stdin. Opening a FIFO does not wait for its writer.
  explicit Input(const std::string& operand);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input();

  // Throws as the constructor would, but does not open a FIFO, whose writer would get SIGPIPE.
  static void check(const std::string& operand);

  // For messages: "stdin", or the operand made printable.
  [[nodiscard]] static std::string name_of(const std::string& operand);
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_terminal() const;
  // For a regular file: the bytes that were left to read when it was opened.
  [[nodiscard]] std::optional<std::int64_t> size() const { return size_; }
  // When a regular file was last written.
  [[nodiscard]] std::optional<Timestamp> modified() const { return modified_; }

  // Returns true when there is data or the input has ended. Returns false at the deadline, which
  // may be in the past, and on a stop signal.
  [[nodiscard]] bool wait(Clock::time_point deadline) const;
  // Call after wait() has returned true. Returns the bytes read, 0 at the end, or nullopt if the
  // read was interrupted or another process took the data.
  [[nodiscard]] std::optional<std::size_t> read(std::span<char> into);
  // Reads to the end. Returns nullopt if that is more than `max_bytes`.
  [[nodiscard]] std::optional<std::string> read_all(std::int64_t max_bytes);

 private:
  std::string name_;
  int descriptor_ = 0;
  std::optional<std::int64_t> size_;
  std::optional<Timestamp> modified_;
  std::int64_t total_read_ = 0;
};

}  // namespace bark
