#pragma once

#include <string>
#include <string_view>
#include <vector>

// Tells from names alone which files a log file has become by rotation. The usual names of app.log
// are app.log.1, app.log-20261225 and app-2026-12-25.log, each also compressed. A name like
// app.1.log or app-1.log may be a log of its own, so it counts only if it is compressed, or once a
// rotation has shown its shape.
namespace bark {

// Returns the name without .gz, .zst, .xz or .bz2.
[[nodiscard]] std::string_view without_codec_suffix(std::string_view name);
// Returns the name without its extension. The usual rotated names all start with that.
[[nodiscard]] std::string_view stem_of(std::string_view name);

enum class SmallNumbers { own_log, rotated };  // what a name like app.1.log is taken for

// The names of which `name` is a usual rotated name.
[[nodiscard]] std::vector<std::string> live_names_of(
    std::string_view name, SmallNumbers small_numbers = SmallNumbers::own_log);

// A shape is a literal prefix, a slash, and the rest of a name with "#" for each number.
[[nodiscard]] std::string shape_of(std::string_view live, std::string_view rotated);
[[nodiscard]] std::string_view prefix_of_shape(std::string_view shape);
[[nodiscard]] bool has_shape(std::string_view name, std::string_view shape);

// What a rotated name has after the stem of `live`.
enum class Stamp { number, year_first, other_date };
[[nodiscard]] Stamp stamp_of(std::string_view live, std::string_view rotated);

}  // namespace bark
