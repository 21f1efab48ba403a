#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "process/runner.hpp"

namespace bark {

struct PoolOptions {
  std::size_t jobs = 1;  // the most runs at once
  std::optional<Duration> timeout;
  // After a stop signal, the runs have this long before they are ended. Without it, they are sent
  // the signal at once.
  std::optional<Duration> drain;
  // Receives what the runs print, each run's output together. If it is null, a result has the
  // output.
  Output* output = nullptr;
  bool reads_errors = false;  // whether a result must have the last line of stderr
};

// A run has a pidfd, two pipes and a spool's file.
inline constexpr int descriptors_per_run = 4;

// Runs a program as child processes. A run has ended when its process has exited and, if its output
// is read, every process has closed that, as with a shell's $(...). To end a run early is to send
// all its processes SIGTERM, and SIGKILL after kill_delay.
[[nodiscard]] std::unique_ptr<Runner> open_child_pool(std::vector<std::string> words,
                                                      const PoolOptions& options);

}  // namespace bark
