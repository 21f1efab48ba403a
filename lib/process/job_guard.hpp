#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "process/descriptor.hpp"
#include "process/process_table.hpp"

namespace bark {

// Ends this process's runs of a command if this process is killed. Linux can signal a direct child
// when its parent dies, but not that child's own children. So a forked process, "job-guard", sleeps
// on a pipe until this process is gone, and then ends every run that has a slot.
class JobGuard {
 public:
  // In memory that both processes share.
  struct Slot {
    std::atomic<std::uint64_t> run = 0;  // 0 if the slot is free
    std::atomic<pid_t> pid = 0;
  };

  // The guard process keeps `held_descriptor` open, unless that is -1.
  JobGuard(std::size_t runs, int held_descriptor);
  JobGuard(const JobGuard&) = delete;
  JobGuard& operator=(const JobGuard&) = delete;
  ~JobGuard();

  // Call before starting the run, whose number must not be 0. It forks the guard process if that is
  // not running.
  [[nodiscard]] Slot& add(std::uint64_t run);
  static void remove(Slot& slot) { slot.run = 0; }
  [[nodiscard]] RunMark mark_of(const Slot& slot) const;

 private:
  void fork_guard();
  [[noreturn]] void guard(int pipe) const;
  void end_runs() const;

  std::string variable_name_;
  std::span<Slot> slots_;
  int held_descriptor_;
  pid_t guard_ = 0;
  Descriptor pipe_;  // the write end, which is never written to
};

}  // namespace bark
