#pragma once

#include "cli/arguments.hpp"
#include "text/input_options.hpp"

namespace bark {

// Reads the options of `produce` that say how input becomes records.
[[nodiscard]] InputOptions produce_input_from(const Arguments& arguments);

}  // namespace bark
