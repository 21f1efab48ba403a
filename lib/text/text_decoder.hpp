#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/buffer.hpp"
#include "text/framer.hpp"

namespace bark {

[[nodiscard]] bool starts_with_utf16_mark(std::string_view bytes);

// Converts UTF-8 to an encoding, without a byte-order mark. Throws a usage error if iconv does not
// know its name.
[[nodiscard]] std::string encode_text(const std::string& encoding, std::string_view text);
// The name of the UTF-16 or UTF-32 form whose byte-order mark `bytes` start with, if they do.
[[nodiscard]] std::optional<std::string> encoding_by_mark(std::string_view bytes);

enum class LineEnds {
  keep,
  crlf,   // CRLF becomes LF
  unify,  // so does a lone CR, if the input's start has no LF
};

// Converts text to UTF-8 with no byte-order mark. It detects UTF-16 and UTF-32 by their marks, and
// UTF-16 also by the zeros in its first line. Any other bytes pass through, and malformed text is
// never dropped. The result does not depend on how the input is divided among calls.
class TextDecoder {
 public:
  // `line_end` is the last byte of a line. Pass nullopt if zeros may be data, and only a mark will
  // count. Text with no mark is in the `given` encoding, if there is one. Its invalid bytes become
  // invalid UTF-8.
  TextDecoder(std::optional<char> line_end, LineEnds line_ends,
              std::optional<std::string> given = {})
      : line_end_(given ? std::nullopt : line_end),
        line_ends_(line_ends),
        given_(std::move(given)) {
    if (line_ends == LineEnds::crlf) lone_cr_ends_line_ = false;
  }

  // Converts `text` in place after `done`, and returns how many of its bytes are now final. `done`
  // is the previous result, less any bytes that were since dropped from the front.
  [[nodiscard]] std::size_t decode(Buffer& text, std::size_t done, InputState state);

  struct Encoding {
    std::size_t unit_bytes = 1;
    bool big_endian = false;
    std::string_view bom;
  };

 private:
  void transcode(Buffer& text, std::size_t from, InputState state);
  [[nodiscard]] std::size_t unify_line_ends(Buffer& text, std::size_t from, InputState state);

  std::optional<char> line_end_;
  LineEnds line_ends_;
  std::optional<std::string> given_;
  std::optional<Encoding> encoding_;
  std::shared_ptr<void> converter_;  // an iconv_t; null for UTF-8
  Buffer units_;                     // an incomplete character
  std::size_t pending_bytes_ = 0;    // converted bytes that are not final; they start with a CR
  std::optional<bool> lone_cr_ends_line_;
};

}  // namespace bark
