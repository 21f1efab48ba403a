#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/buffer.hpp"

namespace bark {

// The destination of the output.
enum class Display {
  bytes,     // a program or a file, which gets the bytes unchanged
  terminal,  // a terminal, for which control characters are escaped
  colour,    // a terminal, with keys and metadata coloured
};

enum class Highlight { metadata, key };

// Appends a part of a record. For a terminal, it escapes invalid UTF-8 and all control characters
// except tab.
void append_for_display(Buffer& out, std::string_view bytes, Display display);

// Returns equivalent JSON with \u escapes for the control characters that JSON allows in a string,
// such as U+009B and U+202E.
[[nodiscard]] std::string json_for_terminal(std::string json);
// Applies json_for_terminal() to the contents of `out`, starting at `from`.
void escape_json_for_terminal(Buffer& out, std::size_t from);

inline void append_integer(Buffer& out, std::int64_t number) {
  constexpr std::size_t max_bytes = 20;
  char* const at = out.room(max_bytes);
  out.end_at(std::to_chars(at, at + max_bytes, number).ptr);
}

// Colours what `write` appends, if the display has colour.
template <class Write>
void append_highlighted(Highlight highlight, Buffer& out, Display display, Write write) {
  if (display == Display::colour) out.append(highlight == Highlight::key ? "\x1b[33m" : "\x1b[36m");
  write();
  if (display == Display::colour) out.append("\x1b[0m");
}

}  // namespace bark
