#pragma once

#include "base/reporter.hpp"
#include "jobs/produce/produce.hpp"
#include "topic/log_directory.hpp"

namespace bark {

class Arguments;

// Whether the topic will warn that a record of this time may be dropped at once.
[[nodiscard]] bool is_past_retention(const LogDirectory& directory, std::string_view name,
                                     Timestamp time);

// Warns of each option of `produce` that is accepted, but will not do what it says.
void warn_of_idle_options(const Arguments& arguments, const ProduceOptions& options,
                          const SinkOptions& sink, SinkTopic topic, Reporter& reporter);

}  // namespace bark
