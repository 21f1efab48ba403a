#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fs/file.hpp"

namespace bark {

// By topic id, ascending partitions.
using Subscriptions = std::map<std::string, std::vector<PartitionId>>;

struct Member {
  std::string name;  // of its file. Names sort by seniority, and change with each announcement
  int pid = 0;
  Subscriptions subscriptions;

  [[nodiscard]] bool wants(const std::string& topic_id, PartitionId partition) const;
};

// The live members of a group. Each holds a lock on a file of its own in one folder, so the kernel
// says who is alive.
class Roster {
 public:
  explicit Roster(Path folder) : folder_(std::move(folder)) {}
  Roster(const Roster&) = delete;
  Roster& operator=(const Roster&) = delete;
  // Leaves the group.
  ~Roster();

  // Joins, or tells the others again what we want. Our seniority stays.
  void announce(const Subscriptions& subscriptions);
  // Looks at who is alive, clears away the files of the dead, and says whether anything changed.
  bool scan();

  // As of the last scan, the most senior first.
  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  // Empty until we have joined.
  [[nodiscard]] const std::string& own_name() const { return own_name_; }

 private:
  [[nodiscard]] std::optional<Member> probe(const std::string& name);

  Path folder_;
  std::vector<Member> members_;
  std::string own_name_;
  std::optional<File> own_file_;
  std::int64_t announcements_ = 0;
};

}  // namespace bark
