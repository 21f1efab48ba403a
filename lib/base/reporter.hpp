#pragma once

#include <cstdint>
#include <string_view>

#include "base/message.hpp"

namespace bark {

// How the library speaks to whoever runs it. May be called from several threads.
class Reporter {
 public:
  Reporter() = default;
  Reporter(const Reporter&) = delete;
  Reporter& operator=(const Reporter&) = delete;
  virtual ~Reporter() = default;

  // Something is amiss, and the work goes on.
  virtual void warn(const Message& message) = 0;
  // Nothing is amiss, but the user would wonder.
  virtual void note(const Message& message) = 0;
  // `done` of `total` units of `task`; the task is over when they are equal. Cheap enough to call
  // for each batch.
  virtual void progress(std::string_view task, std::int64_t done, std::int64_t total) = 0;
  // The message as its user would read it, for where it is stored or becomes part of a report.
  [[nodiscard]] virtual std::string describe(const Message& message) const {
    return message.text();
  }
};

}  // namespace bark
