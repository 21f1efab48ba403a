#pragma once

#include <memory>
#include <string_view>

#include "append/sink.hpp"
#include "topic/topic.hpp"

namespace bark {

// Opens a topic of the directory, and creates it if the options allow.
[[nodiscard]] Topic open_sink_topic(const LogDirectory& directory, std::string_view name,
                                    const SinkOptions& options);

[[nodiscard]] std::unique_ptr<Sink> open_directory_sink(const Topic& topic,
                                                        const SinkOptions& options);
[[nodiscard]] inline std::unique_ptr<Sink> open_directory_sink(const LogDirectory& directory,
                                                               std::string_view name,
                                                               const SinkOptions& options) {
  return open_directory_sink(open_sink_topic(directory, name, options), options);
}

}  // namespace bark
