#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "fs/watch.hpp"
#include "stream/gaps.hpp"

namespace bark {

// Identifies an assigned partition. It is also the partition's token in Changes.
using AssignmentId = std::size_t;

// A partition that this member owns until it calls release().
struct Assignment {
  AssignmentId id = 0;
  PartitionLog* log = nullptr;   // freshly refreshed, and valid until the release
  Offset from;                   // may be below the log's start
  Offset until = Offset::max();  // for a member that does not follow, the log's end at launch
  bool resumes = true;  // if so, tombstones that were dropped since `from` deserve a warning
};

struct Rebalance {
  std::vector<Assignment> assigned;
  // The caller stops reading these, commits what it has sent on, and releases them.
  std::vector<AssignmentId> revoked;
};

struct Progress {
  AssignmentId id = 0;
  Offset next;  // every record below it was delivered
};

// One process's membership of a consumer group, in a directory or on a cluster. A wait ends when an
// assigned partition may have grown, or when rebalance() is due. The destructor leaves the group
// without committing.
class Membership : public Pollable {
 public:
  using Pollable::Pollable;

  // The changes of assignment since the last call. The caller calls it after each wait and each
  // step of work, so it must be cheap when nothing is due.
  [[nodiscard]] virtual Rebalance rebalance() = 0;
  // Commits durably. Without JoinOptions::commits, the offsets are only remembered.
  virtual void commit(std::span<const Progress> progress) = 0;
  // Gives up a partition that was revoked or deleted, or is committed up to its `until`.
  virtual void release(AssignmentId id) = 0;
  // For a member that does not follow: makes `until` the partition's end, if that is earlier.
  virtual void end_early(AssignmentId id, Offset until) = 0;

  // Words that stay with the partition's offset for its next owner, until the group is reset. They
  // are stored durably. A cluster keeps only the first 4 KiB, and commits `progress` with them.
  [[nodiscard]] virtual std::string load_deliveries(AssignmentId id) = 0;
  virtual void store_deliveries(const Progress& progress, const std::string& words) = 0;

  // Whether the group has reached all the ends noted at launch. Call it only while no partition is
  // assigned. It is never true for a member that follows.
  [[nodiscard]] virtual bool is_done() = 0;
  // Whether a coordinator has yet to send an assignment. A job must not time out meanwhile.
  [[nodiscard]] virtual bool is_joining() const { return false; }
  // Throws ErrorCode::unknown_topic if a topic never appeared. A job calls it on timing out.
  virtual void check_topics_exist() = 0;
  // Handles the deletion of an assigned log's topic. Returns false if the topic was named, and so
  // the job must fail. Otherwise the member goes on, and the caller releases the partition.
  [[nodiscard]] virtual bool drop_deleted(const PartitionLog& log) = 0;
  [[nodiscard]] virtual Resettable resettable() const { return Resettable::no; }
};

}  // namespace bark
