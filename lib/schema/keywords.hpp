#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "json/value.hpp"

namespace bark {

// What a schema's $schema names, oldest first. With none, the keywords of all drafts are checked.
enum class SchemaDraft { six, seven, of_2019, of_2020, unstated };

// Whether a keyword says nothing about a value: the standard's annotations, and other tools' notes.
[[nodiscard]] bool is_annotation(std::string_view keyword, JsonValue value);

// Why any other keyword cannot be checked in a schema of this draft, and what to write instead.
[[nodiscard]] std::optional<std::string> objection_to_keyword(std::string_view keyword,
                                                              JsonValue value, SchemaDraft draft);

}  // namespace bark
