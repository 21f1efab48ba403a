#include "process/alarm.hpp"

#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace bark {

Alarm::Alarm(Duration delay) {
  const int signal = SIGRTMIN;
  struct sigaction action {};  // without SA_RESTART
  action.sa_handler = [](int) {};
  sigaction(signal, &action, nullptr);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, signal);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);

  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = signal;
  event._sigev_un._tid = gettid();
  armed_ = timer_create(CLOCK_MONOTONIC, &event, &timer_) == 0;
  const itimerspec schedule{.it_interval = {0, 10'000'000},
                            .it_value = {delay.count() / 1000, delay.count() % 1000 * 1'000'000}};
  if (armed_) timer_settime(timer_, 0, &schedule, nullptr);
}

Alarm::~Alarm() {
  if (armed_) timer_delete(timer_);
}

int block_for_lock(Duration timeout, const LockAttempt& attempt) {
  // The lock is usually free, and then no timer is needed.
  if (const int result = attempt({}); result != -EWOULDBLOCK) return result;
  const Alarm alarm(timeout);
  return alarm.armed() ? attempt(timeout) : poll_for_lock(timeout, attempt);
}

}  // namespace bark
