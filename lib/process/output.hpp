#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/buffer.hpp"

namespace bark {

class WriteBehind;

enum class OutputKind { pipe, unix_socket, other };

// Buffered writing to a descriptor that it does not own, such as stdout. The destructor does not
// flush. A closed pipe throws ErrorKind::output_closed, and a write that stays blocked after a stop
// signal throws ErrorKind::interrupted.
class Output {
 public:
  Output(int descriptor, std::string name);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  // Append here, then call flush_if_full(), whose write may still be under way when it returns.
  [[nodiscard]] Buffer& buffer() { return buffer_; }
  void flush_if_full() {
    if (buffer_.size() >= flush_bytes) flush_in_background();
  }
  void write(std::string_view bytes) {
    buffer_.append(bytes);
    flush_if_full();
  }
  // After a failure, the unwritten bytes are dropped.
  void flush();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  // The bytes that the kernel is known to have accepted so far.
  [[nodiscard]] std::int64_t written() const { return written_; }
  // written(), plus the bytes that are still buffered.
  [[nodiscard]] std::int64_t end() const {
    return written_ + std::ssize(behind_.view()) + std::ssize(buffer_.view());
  }
  [[nodiscard]] OutputKind kind() const;
  // On a pipe, the bytes that its reader has not yet read, even after the reader has closed it. On
  // a Unix socket, an upper bound that is 0 once all is read. Otherwise nullopt.
  [[nodiscard]] std::optional<std::int64_t> unread() const;
  // Whether the other end of a pipe, a socket or a terminal is closed.
  [[nodiscard]] bool reader_has_closed() const;

 private:
  static constexpr std::size_t flush_bytes = std::size_t{512} * 1024;

  void flush_in_background();
  void finish_background_write();
  void write_all(std::string_view bytes);
  std::size_t write_some(std::string_view bytes);

  int descriptor_;
  std::string name_;
  Buffer buffer_;
  std::int64_t written_ = 0;
  mutable std::optional<OutputKind> kind_;
  bool write_failed_ = false;
  bool enlarged_ = false;
  bool had_bulk_ = false;
  Buffer behind_;                        // what `writer_` is writing
  std::unique_ptr<WriteBehind> writer_;  // only for bulk output into a pipe
};

// Enlarges a pipe to 1 MiB, so that both ends make fewer calls. Other files are unaffected.
void enlarge_pipe(int descriptor);

}  // namespace bark
