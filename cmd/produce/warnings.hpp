#pragma once

#include "cli/command_context.hpp"
#include "jobs/produce/produce.hpp"

namespace bark {

// Whether a record with this timestamp is already past the topic's retention.
[[nodiscard]] bool is_past_retention(const LogDirectory& directory, std::string_view name,
                                     Timestamp time);

// Tells a user who may have left out the topic, or who expects --partitions to shrink it.
void note_likely_mistakes(const Arguments& arguments, const SinkOptions& sink,
                          CommandContext& context);

// Warns of each option of `produce` that is accepted, but will not do what it says.
void warn_of_ineffective_options(const Arguments& arguments, const ProduceOptions& options,
                                 const SinkOptions& sink, SinkTopic topic, CommandContext& context);

}  // namespace bark
