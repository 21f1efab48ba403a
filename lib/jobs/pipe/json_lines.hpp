#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

// The JSON that a pipe's command prints. `produce` tells the layout of a whole input from its
// start. Here each top-level value is judged alone, since a chunk may begin at any record.
namespace bark {

enum class TopLevelArrays {
  keep,             // each is a record
  split_objects,    // one that is empty, starts with an object or spans lines holds records
  split_of_arrays,  // one that starts with an array holds records
};

// Whether a record's value is a JSON array.
[[nodiscard]] bool is_json_array(std::string_view value);

// Takes some whole lines, and the line of the output on which the first of them starts. Gives false
// to stop.
using JsonLinesReceiver = std::function<bool(std::string_view lines, std::int64_t first_line)>;

// Hands `output` on as JSON Lines. A value that is alone on its line stays as it is, and so does a
// line that is not JSON. Other values, and the elements of a split array, are minified.
void as_json_lines(std::string_view output, TopLevelArrays arrays,
                   const JsonLinesReceiver& receive);

}  // namespace bark
