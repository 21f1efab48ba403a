#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.hpp"

// Numbers, sizes and durations as people type and read them. A parse_ function that returns a plain
// value throws a usage error that shows the accepted forms.
namespace bark {

// Decimal digits with an optional minus sign, and nothing else.
[[nodiscard]] std::optional<std::int64_t> to_integer(std::string_view text);

[[nodiscard]] std::int64_t parse_integer(std::string_view text, std::int64_t least,
                                         std::int64_t most);
// 4096, 64k, 1.5GiB: powers of 1024, in any letter case.
[[nodiscard]] std::int64_t parse_size(std::string_view text);
// 500ms, 90s, 1h30m, 7d. Only 0 needs no unit.
[[nodiscard]] Duration parse_duration(std::string_view text);
[[nodiscard]] std::optional<Duration> to_duration(std::string_view text);

[[nodiscard]] std::string format_size(std::int64_t bytes);     // 1.5 GiB, rounded
[[nodiscard]] std::string format_duration(Duration duration);  // 1h30m, exact
[[nodiscard]] std::string format_count(std::int64_t count, std::string_view noun);  // 2 records

// The pieces between separators; one empty piece for empty text.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);

}  // namespace bark
