#pragma once

#include <memory>

#include "append/sink.hpp"
#include "topic/topic.hpp"

namespace bark {

// For SinkOptions with an expectation. All records form one batch, which flush() appends.
[[nodiscard]] std::unique_ptr<Sink> open_conditional_sink(const Topic& topic,
                                                          const SinkOptions& options);

}  // namespace bark
