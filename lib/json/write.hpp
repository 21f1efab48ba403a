#pragma once

#include <string_view>

#include "base/buffer.hpp"

namespace bark {

// Appends `text`, which must be UTF-8, as a JSON string with its quotes. Only what JSON requires is
// escaped.
void append_json_string(Buffer& out, std::string_view text);

}  // namespace bark
