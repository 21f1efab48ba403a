#pragma once

#include <chrono>
#include <optional>

// What this process was given by the system.
namespace bark {

// Call first in main. It makes closed pipes and file size limits into errors in place of signals,
// raises the soft limit on descriptors, and plugs any of 0, 1 and 2 that is closed, so that no
// message can end up in a segment.
void prepare_process();

// Undoes that, between fork and exec.
void restore_process_for_child();

// How long the main thread has been ready to run with no processor for it, if the kernel tells.
[[nodiscard]] std::optional<std::chrono::nanoseconds> time_waited_for_processor();

}  // namespace bark
