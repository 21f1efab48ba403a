#include "process/signals.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>

#include "base/error.hpp"

namespace bark {
namespace {

constexpr std::array<int, 3> stop_signals{SIGINT, SIGTERM, SIGHUP};

std::atomic<int> caught_signal{0};
constinit Cancellation cancellation;

void die_by(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void on_stop_signal(int signal, siginfo_t* sender, void* /*context*/) {
  const int saved = errno;
  int earlier = 0;
  // timeout(1) sends each signal twice, so a repeat counts only if it comes from the keyboard.
  const bool repeated = !caught_signal.compare_exchange_strong(earlier, signal);
  if (repeated && signal == SIGINT && sender->si_code == SI_KERNEL) die_by(signal);
  cancellation.request();
  errno = saved;
}

}  // namespace

void catch_stop_signals() {
  for (const int signal : stop_signals) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;
    action = {};
    action.sa_flags = SA_SIGINFO;
    action.sa_sigaction = on_stop_signal;
    sigaction(signal, &action, nullptr);
  }
}

int stop_signal() { return caught_signal.load(std::memory_order_relaxed); }

void throw_if_stopped() {
  if (stop_requested()) fail(ErrorKind::interrupted, "stopped");
}

int stop_descriptor() { return cancellation.descriptor(); }

Cancellation& cancellation_by_signal() { return cancellation; }

void die_if_stopped() {
  if (!stop_requested()) return;
  die_by(stop_signal());
  _exit(128 + stop_signal());  // process 1 of a container survives the signal
}

}  // namespace bark
