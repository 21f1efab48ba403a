#pragma once

#include <cstdint>
#include <string_view>

namespace bark {

// How the library speaks to whoever runs it. May be called from several threads.
class Reporter {
 public:
  Reporter() = default;
  Reporter(const Reporter&) = delete;
  Reporter& operator=(const Reporter&) = delete;
  virtual ~Reporter() = default;

  // Something is amiss, and the work goes on.
  virtual void warn(std::string_view message) = 0;
  // Nothing is amiss, but the user would wonder.
  virtual void note(std::string_view message) = 0;
  // `done` of `total` units of `task`; the task is over when they are equal. Cheap enough to call
  // for each batch.
  virtual void progress(std::string_view task, std::int64_t done, std::int64_t total) = 0;
};

}  // namespace bark
