#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "fs/watch.hpp"
#include "partition/partition_log.hpp"

namespace bark {

// Names a partition between a membership and its user.
using AssignmentId = std::size_t;

// A partition that is ours until we release it.
struct Assignment {
  AssignmentId id = 0;
  PartitionLog* log = nullptr;  // freshly refreshed; it lasts until the release
  Offset from;                  // may have fallen below the log's start
  // For a member that stops at the end, the end as it was at launch. Otherwise Offset::max().
  Offset until = Offset::max();
  bool resumes = true;  // if so, deletes that compaction has hidden since are worth a warning
};

struct Rebalance {
  std::vector<Assignment> granted;
  // To be read no further, and released once what was handed out of them is committed.
  std::vector<AssignmentId> revoked;
};

struct Progress {
  AssignmentId id = 0;
  Offset next;  // all below it was delivered
};

// One process's part in a group: in a directory, on a cluster, or alone. To destroy it is to leave
// the group, with no further commit. Use from one thread.
class Membership {
 public:
  Membership() = default;
  Membership(const Membership&) = delete;
  Membership& operator=(const Membership&) = delete;
  virtual ~Membership() = default;

  // What has changed since the last call. It is called after each wait and each short spell of
  // work, so it must be cheap when nothing is due.
  [[nodiscard]] virtual Rebalance rebalance() = 0;
  // Durably, for partitions that are ours. A member that must not commit only takes note.
  virtual void commit(std::span<const Progress> progress) = 0;
  // For a partition that was revoked or deleted, or is committed up to its `until`.
  virtual void release(AssignmentId id) = 0;

  // Asked while we hold no partition: whether the group has reached every end that was noted at
  // launch. Never true for a member that follows.
  [[nodiscard]] virtual bool is_done() = 0;
  // As Watch::wait, with the ids of the partitions that may have grown as tokens. It also returns
  // when rebalance() is due.
  [[nodiscard]] virtual Changes wait(Clock::time_point deadline, const Output* output) = 0;
  // As Watch::add_rechecks.
  virtual void add_rechecks(Changes& changes) { changes.unknown = true; }
  // When the wait for records is given up: throws ErrorKind::not_found if a topic never appeared.
  virtual void check_topics_exist() = 0;
  // Called when the topic of one of our logs turns out to be deleted. True if only a glob had
  // chosen it: the member then goes on without it, and its partitions are released.
  [[nodiscard]] virtual bool drop_deleted(const PartitionLog& /*log*/) { return false; }
  // Whether `bark group reset` can move the offsets.
  [[nodiscard]] virtual bool can_be_reset() const { return false; }
};

// The ErrorKind::not_found for a group's offset that lies outside the log's bounds.
[[nodiscard]] Error misplaced_offset_error(const PartitionLog& log, Offset offset,
                                           bool can_be_reset = true);

}  // namespace bark
