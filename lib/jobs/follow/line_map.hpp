#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/buffer.hpp"

namespace bark {

// Finds the offsets at which lines start, in the bytes of a file that is read forwards. A parser
// knows only line numbers, because it may have converted the bytes.
class LineMap {
 public:
  struct Start {
    std::int64_t line = 1;
    std::int64_t offset = 0;
    std::string tail;  // up to tail_bytes before the offset
  };

  // `line_end` is in the file's encoding, and starts at a multiple of `unit_bytes`. No more than
  // about `max_line_bytes` of one line are held.
  LineMap(Start start, std::string line_end, std::size_t unit_bytes, std::size_t max_line_bytes);

  void append(std::string_view bytes);
  // The offset after the appended bytes, and the last few of them.
  [[nodiscard]] std::int64_t end() const { return base_ + std::ssize(bytes_.view()); }
  [[nodiscard]] std::string_view last_bytes() const;

  // Moves forward to that line, but not past the last line end.
  void advance(std::int64_t line);
  // Moves to the end, as if the last line were complete.
  void advance_to_end();
  [[nodiscard]] const Start& start() const { return start_; }
  // The bytes from start().
  [[nodiscard]] std::string_view rest() const { return bytes_.view().substr(searched_); }
  // How many lines those bytes have, including an unfinished one.
  [[nodiscard]] std::int64_t count_rest() const;
  [[nodiscard]] const std::string& line_end() const { return line_end_; }

 private:
  // Returns the position after the next line end, or npos.
  [[nodiscard]] std::size_t find_next(std::size_t from) const;
  void move_to(std::size_t position, std::int64_t line);

  Start start_;
  std::string line_end_;
  std::size_t unit_bytes_;
  std::size_t max_line_bytes_;
  Buffer bytes_;
  std::int64_t base_;     // the offset of bytes_
  std::size_t searched_;  // at start_, or later within a line that is too long
};

}  // namespace bark
