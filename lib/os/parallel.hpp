#pragma once

#include <cstddef>
#include <functional>
#include <thread>

namespace bark {

// A thread that leaves the stop signals to the main one. `work` must not throw.
[[nodiscard]] std::jthread start_thread(std::function<void()> work);

// Calls `work` for each index below `count`, on up to `threads` threads, of which this is one.
// After a failure it starts no more, and throws that failure when the others have ended.
void for_each_in_parallel(std::size_t count, std::size_t threads,
                          const std::function<void(std::size_t)>& work);

// Enough for a disk to serve many syncs with one flush.
inline constexpr std::size_t sync_threads = 16;

}  // namespace bark
