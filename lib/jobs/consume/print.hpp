#pragma once

#include <memory>

#include "jobs/consume/delivery.hpp"
#include "text/formatter.hpp"

namespace bark {

// Prints records, merged by time. A record counts as delivered once it is written and, on a pipe or
// a Unix socket, read. Both arguments must outlive the result.
[[nodiscard]] std::unique_ptr<Delivery> deliver_to_output(Output& out, const Formatter& formatter);

}  // namespace bark
