#pragma once

#include <optional>
#include <string>

#include "base/message.hpp"
#include "json/parse.hpp"

namespace bark {

// Why a piece of input makes no record. It is returned, not thrown: some inputs have millions.
struct InputFlaw {
  Message cause;
  const char* at = nullptr;  // the byte of the piece that is to blame, if there is one

  // `text` is what was parsed.
  [[nodiscard]] static InputFlaw of(JsonError error, std::string_view text) {
    return {"invalid JSON: " + std::string(describe(error.flaw)),
            error.flaw == JsonFlaw::truncated ? nullptr : text.data() + error.position};
  }
};

using MaybeFlaw = std::optional<InputFlaw>;

}  // namespace bark
