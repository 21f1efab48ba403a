#pragma once

#include <string_view>

#include "record/record.hpp"

namespace bark {

// This header says why a record was dead-lettered. Retention recognises dead letters by it.
inline constexpr std::string_view dead_letter_header = "bark.error";

[[nodiscard]] inline bool is_dead_letter(const Record& record) {
  for (const Header& header : record.headers) {  // NOLINT(*-anyofallof): it is not a std range
    if (header.name == dead_letter_header) return true;
  }
  return false;
}

}  // namespace bark
