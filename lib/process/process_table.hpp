#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.hpp"

namespace bark {

// How long a run has between SIGTERM and SIGKILL.
inline constexpr Duration kill_delay{3000};

// What identifies the processes of one run of a command.
struct RunMark {
  pid_t pid = 0;         // of the command's own process
  std::string variable;  // "BARK_RUN_ID=N" in its environment, which no other run has
  bool is_reaped = false;
};

inline constexpr std::string_view run_variable_prefix = "BARK_RUN_";

// A snapshot, from /proc, of the live processes that this user may signal.
class ProcessTable {
 public:
  ProcessTable();

  // The command's process, those in its session or with its variable, and the descendants of all
  // these. So it misses only an orphan that has neither that session nor that variable.
  [[nodiscard]] std::vector<pid_t> processes_of(const RunMark& run) const;

 private:
  void add(pid_t pid);

  std::vector<pid_t> pids_;
  std::multimap<pid_t, pid_t> by_parent_;
  std::multimap<pid_t, pid_t> by_session_;
  std::multimap<std::string, pid_t> by_variable_;
};

// Sends SIGCONT too, without which a stopped process would not act on the signal.
void signal_process(pid_t pid, int signal);

}  // namespace bark
