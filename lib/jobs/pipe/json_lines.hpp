#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

// Converts the JSON that a pipe's command prints to JSON Lines. InputParser detects one layout from
// the start of its input. Here each top-level value is judged alone, so that the result does not
// depend on where a chunk begins.
namespace bark {

enum class TopLevelArrays {
  keep,             // every array is one record
  split_objects,    // split an array that is empty, starts with an object, or spans lines
  split_of_arrays,  // split an array that starts with an array
};

[[nodiscard]] bool is_json_array(std::string_view value);

// Receives whole lines, and the number of the output line where they start. Returns false to stop.
using JsonLinesReceiver = std::function<bool(std::string_view lines, std::int64_t first_line)>;

// A value that is alone on its line is passed unchanged, and so is a line that is not JSON. Other
// values, and the elements of a split array, are minified.
void as_json_lines(std::string_view output, TopLevelArrays arrays,
                   const JsonLinesReceiver& receive);

}  // namespace bark
