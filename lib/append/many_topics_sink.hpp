#pragma once

#include <functional>
#include <memory>

#include "append/sink.hpp"

namespace bark {

using SinkOpener = std::function<std::unique_ptr<Sink>(std::string_view topic)>;

// Implements Sink::select_topic() with one sink for each topic, which it opens on first use.
[[nodiscard]] std::unique_ptr<Sink> open_many_topics_sink(const std::string& topic,
                                                          const SinkOptions& options,
                                                          SinkOpener open);

// What a parser should allow if it cannot know a record's topic in advance.
[[nodiscard]] SinkLimits limits_for_many_topics(SinkLimits own);
// Throws ErrorKind::bad_input if a sink that has `open` topics cannot take another.
void check_room_for_topic(std::size_t open, std::string_view name);

}  // namespace bark
