#pragma once

#include "base/reporter.hpp"

namespace bark {

class Arguments;

// Warns, once, if a TIME or POS option has a local time and $TZ is unknown.
void check_time_zone(const Arguments& arguments, Reporter& reporter);

}  // namespace bark
