#pragma once

#include <cstddef>
#include <functional>
#include <thread>

namespace bark {

// The processors that this process may run on.
[[nodiscard]] int processor_count();

// A thread that blocks SIGINT, SIGTERM and SIGHUP, so that they interrupt the main thread. `work`
// must not throw.
[[nodiscard]] std::jthread start_thread(std::function<void()> work);

// Calls `work` for each index below `count`, on up to `threads` threads, of which this is one.
// After a failure it starts no more, and throws that failure when the others have ended.
void for_each_in_parallel(std::size_t count, std::size_t threads,
                          const std::function<void(std::size_t)>& work);

// Enough for a disk to serve many syncs with one flush.
inline constexpr std::size_t sync_threads = 16;

}  // namespace bark
