#pragma once

#include "base/reporter.hpp"
#include "stream/sink.hpp"
#include "text/input_options.hpp"

namespace bark {

class Arguments;

// Warns of each option of `produce` that is accepted, but will not do what it says.
void warn_of_idle_options(const Arguments& arguments, const InputOptions& input,
                          const SinkOptions& sink, SinkTopic topic, Reporter& reporter);

}  // namespace bark
