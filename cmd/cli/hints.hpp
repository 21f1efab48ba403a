#pragma once

#include <string>

#include "base/message.hpp"

namespace bark {

// The library's message, with each hint worded as advice on commands and options.
[[nodiscard]] std::string with_hints(const Message& message);

}  // namespace bark
