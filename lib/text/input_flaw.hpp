#pragma once

#include <optional>
#include <string>

#include "base/message.hpp"
#include "json/parse.hpp"

namespace bark {

// Why a raw record is invalid. It is returned and not thrown, because an input may have millions.
struct InputError {
  Message cause;
  const char* at = nullptr;  // the offending byte, if it is known

  // `text` is what was parsed.
  [[nodiscard]] static InputError of(JsonError error, std::string_view text) {
    return {"invalid JSON: " + std::string(describe(error.flaw)),
            error.flaw == JsonFlaw::truncated ? nullptr : text.data() + error.position};
  }
};

using MaybeInputError = std::optional<InputError>;

}  // namespace bark
