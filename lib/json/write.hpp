#pragma once

#include <cstdint>
#include <string_view>

#include "base/buffer.hpp"

namespace bark {

// Appends `text`, which must be UTF-8, as a JSON string with its quotes. Only what JSON requires is
// escaped.
void append_json_string(Buffer& out, std::string_view text);

// Writes the one to four bytes of a code point, and returns their end.
char* put_utf8(char* out, std::uint32_t code_point);

}  // namespace bark
