#pragma once

#include <memory>
#include <string_view>

#include "append/sink.hpp"
#include "topic/log_directory.hpp"

namespace bark {

// Appends to a topic of a directory, which it creates if the options allow.
[[nodiscard]] std::unique_ptr<Sink> open_directory_sink(const LogDirectory& directory,
                                                        std::string_view topic,
                                                        const SinkOptions& options);

}  // namespace bark
