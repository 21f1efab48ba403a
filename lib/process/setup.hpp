#pragma once

#include <chrono>
#include <optional>

// The process's signal dispositions, descriptors and limits.
namespace bark {

// Call first in main. Ignores SIGPIPE and SIGXFSZ so that writes fail instead, raises the soft
// limit on descriptors, and opens any of 0, 1 and 2 that is closed, so that no message can end up
// in a segment.
void prepare_process();

// Restores the inherited signals and limits, between fork and exec.
void restore_process_for_child();

// The time that the main thread has spent in the run queue, if the kernel reports it.
[[nodiscard]] std::optional<std::chrono::nanoseconds> time_waited_for_processor();

}  // namespace bark
