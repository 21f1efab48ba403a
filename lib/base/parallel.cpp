#include "base/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <exception>
#include <system_error>
#include <vector>

namespace bark {

int processor_count() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

std::jthread start_thread(std::function<void()> work) {
  return std::jthread([work = std::move(work)] {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, signal);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    work();
  });
}

void for_each_in_parallel(std::size_t count, std::size_t threads,
                          const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const auto run_tasks = [&] {
    try {
      for (std::size_t index = next++; index < count && !failed; index = next++) work(index);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };
  // Starting a thread costs about as much as one quick task, so one or two tasks run inline.
  const std::size_t helper_count = count < 3 ? 0 : std::min(count, threads) - 1;
  std::vector<std::jthread> helpers;
  try {
    while (helpers.size() < helper_count) helpers.push_back(start_thread(run_tasks));
  } catch (const std::system_error&) {
    // If a thread cannot start, the others do its work.
  }
  run_tasks();
  helpers.clear();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace bark
