#pragma once

#include <optional>
#include <string_view>

#include "base/buffer.hpp"
#include "text/framer.hpp"

namespace bark {

[[nodiscard]] bool starts_with_utf16_mark(std::string_view bytes);

enum class LineEnds { keep, unify };

// Turns text as people save it into UTF-8 with no mark. It takes UTF-16 and UTF-32 by their marks,
// and UTF-16 also by the zeros in its first line. All else passes as the bytes that it is, and so
// does what is malformed. The result does not depend on how the input is split among calls.
class TextDecoder {
 public:
  // `line_end` is the last byte of a line, or nothing if zeros may be data: only a mark counts
  // then. LineEnds::unify turns CRLF into LF, and CR too in an input that starts with no LF in it.
  TextDecoder(std::optional<char> line_end, LineEnds line_ends)
      : line_end_(line_end), line_ends_(line_ends) {}

  // Rewrites the bytes of `text` past `done`, which is what the last call returned, less whatever
  // was since dropped from the front. Returns how much of `text` is now final.
  [[nodiscard]] std::size_t decode(Buffer& text, std::size_t done, Flow flow);

  struct Encoding {
    std::size_t unit_bytes = 1;
    bool big_endian = false;
    std::size_t mark_bytes = 0;
  };

 private:
  void transcode(Buffer& text, std::size_t from, Flow flow);
  [[nodiscard]] std::size_t unify_line_ends(Buffer& text, std::size_t from, Flow flow);

  std::optional<char> line_end_;
  LineEnds line_ends_;
  std::optional<Encoding> encoding_;
  Buffer units_;               // wide text that is not yet a whole character
  std::size_t undecided_ = 0;  // UTF-8 past the final bytes, which starts with a CR
  std::optional<bool> lone_cr_ends_line_;
};

}  // namespace bark
