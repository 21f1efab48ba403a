#include "fs/context.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cerrno>
#include <thread>

namespace bark {

int poll_for_lock(Duration timeout, const LockAttempt& attempt) {
  const Clock::time_point deadline = Clock::now() + timeout;
  for (std::chrono::microseconds backoff{50};; backoff *= backoff < Duration(2) ? 2 : 1) {
    const int result = attempt({});
    if (result != -EWOULDBLOCK || Clock::now() >= deadline) return result;
    std::this_thread::sleep_for(backoff);
  }
}

int descriptor_limit() {
  rlimit limit{1024, 1024};
  getrlimit(RLIMIT_NOFILE, &limit);
  return static_cast<int>(std::min<rlim_t>(limit.rlim_cur, max_descriptors));
}

}  // namespace bark
