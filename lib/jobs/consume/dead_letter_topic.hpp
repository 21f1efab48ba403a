#pragma once

#include <string>

#include "stream/selection.hpp"
#include "topic/log_directory.hpp"

namespace bark {

// Creates the topic if it is missing, with a max.message.bytes that fits any record of `sources`.
void ensure_dead_letter_topic(const LogDirectory& directory, const std::string& name,
                              const Selection& sources);

}  // namespace bark
