#pragma once

#include <memory>
#include <string_view>

#include "append/sink.hpp"
#include "topic/log_directory.hpp"

namespace bark {

// Opens a sink for a topic of the directory, and creates the topic if the options allow.
[[nodiscard]] std::unique_ptr<Sink> open_directory_sink(const LogDirectory& directory,
                                                        std::string_view name,
                                                        const SinkOptions& options);

}  // namespace bark
