#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "json/value.hpp"

namespace bark {

// The draft that $schema names, oldest first. If it is unstated, all drafts' keywords are checked.
enum class SchemaDraft { six, seven, of_2019, of_2020, unstated };

// Returns true if the keyword does not constrain values: a standard annotation, or another tool's.
[[nodiscard]] bool is_annotation(std::string_view keyword, JsonValue value);

// If a keyword cannot be checked under this draft, returns the reason and what to write instead.
[[nodiscard]] std::optional<std::string> keyword_error(std::string_view keyword, JsonValue value,
                                                       SchemaDraft draft);

}  // namespace bark
