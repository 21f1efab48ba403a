#pragma once

#include <optional>

#include "fs/file.hpp"
#include "group/offsets/group.hpp"
#include "process/runner.hpp"

namespace bark {

// Keeps a partition's next owner from running its records while the runs of a killed owner are
// still being ended. A member locks a byte of the group's file "~jobs.lock" for each partition that
// it runs commands for, and its Runner holds that file open after its death.
class JobLocks {
 public:
  JobLocks(Group group, Runner& runner) : group_(std::move(group)), runner_(runner) {}

  [[nodiscard]] bool try_lock(const PartitionLog& log);
  void unlock(const PartitionLog& log);

 private:
  Group group_;
  Runner& runner_;
  std::optional<File> file_;
};

}  // namespace bark
