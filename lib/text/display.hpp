#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/buffer.hpp"

namespace bark {

// Who reads the output.
enum class Display {
  bytes,     // a program or a file: everything passes unchanged
  terminal,  // a person: no record may steer the terminal
  colour,    // the same, with keys and metadata coloured
};

enum class Ink { metadata, key };

// Appends a part of a record. A terminal gets control characters other than tab, and bytes that are
// not UTF-8, as escapes.
void append_shown(Buffer& out, std::string_view bytes, Display display);

// JSON that means the same, with \u escapes for the control characters that JSON allows in a
// string, such as U+009B and U+202E.
[[nodiscard]] std::string json_for_terminal(std::string json);
// The same for what `out` holds from `from` on.
void escape_json_for_terminal(Buffer& out, std::size_t from);

inline void append_integer(Buffer& out, std::int64_t number) {
  constexpr std::size_t longest = 20;
  char* const at = out.room(longest);
  out.end_at(std::to_chars(at, at + longest, number).ptr);
}

// Colours what `write` appends, if the display has colour.
template <class Write>
void append_in(Ink ink, Buffer& out, Display display, Write write) {
  if (display == Display::colour) out.append(ink == Ink::key ? "\x1b[33m" : "\x1b[36m");
  write();
  if (display == Display::colour) out.append("\x1b[0m");
}

}  // namespace bark
