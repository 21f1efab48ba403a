#include "os/signals.hpp"

#include <sys/eventfd.h>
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
std::atomic<int> stop_event{-1};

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
  eventfd_write(stop_event, 1);
  errno = saved;
}

}  // namespace

void catch_stop_signals() {
  if (stop_event >= 0) return;
  stop_event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (stop_event < 0) fail_system(errno, "cannot prepare for signals");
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
  if (stop_requested()) fail(Fault::interrupted, "stopped");
}

int stop_descriptor() { return stop_event; }

void die_if_stopped() {
  if (!stop_requested()) return;
  die_by(stop_signal());
  _exit(128 + stop_signal());  // process 1 of a container survives the signal
}

void block_stop_signals_in_thread() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : stop_signals) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace bark
