#pragma once

#include <cstddef>
#include <functional>
#include <thread>

namespace bark {

// Returns the number of CPUs in this process's affinity mask.
[[nodiscard]] int processor_count();

// Starts a thread that blocks SIGINT, SIGTERM and SIGHUP, so that those signals interrupt the main
// thread. `work` must not throw.
[[nodiscard]] std::jthread start_thread(std::function<void()> work);

// Calls `work` for each index below `count` on up to `threads` threads, including the caller's.
// After an exception it starts no more calls, and rethrows once the running ones have ended.
void for_each_in_parallel(std::size_t count, std::size_t threads,
                          const std::function<void(std::size_t)>& work);

// This many concurrent syncs let a disk serve several with one flush.
inline constexpr std::size_t sync_threads = 16;

}  // namespace bark
