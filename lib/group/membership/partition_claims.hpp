#pragma once

#include <deque>
#include <map>
#include <memory>
#include <utility>

#include "group/membership/join_options.hpp"
#include "group/membership/membership.hpp"
#include "group/membership/quota.hpp"
#include "group/offsets/group_offsets.hpp"
#include "stream/discovery.hpp"

namespace bark {

enum class ClaimState {
  wanted,  // free, or owned by another member
  owned,
  revoked,   // still locked, until the job releases it
  finished,  // committed up to `until`, or deleted
};

// One partition that this member subscribes to.
struct PartitionClaim {
  GroupOffsets* offsets = nullptr;  // null once the topic was deleted
  PartitionId id = 0;
  ClaimState state = ClaimState::wanted;
  Offset until = Offset::max();
  Offset reached;                     // by this member, whether or not it was committed
  bool was_pending = false;           // a chunk was pending at launch, so some member must claim it
  std::optional<Offset> fresh_start;  // the log's start, if the group had no offset and began there
  std::unique_ptr<PartitionLog> log;  // open while the partition is locked
};

// Starts, locks, commits and releases the partitions of one member of a directory's group. The
// caller decides which to claim. Any call that meets a deleted topic drops it, or throws if the
// topic was named. `options` must outlive this object.
class PartitionClaims {
 public:
  // Commits the starting position wherever the group has no offset.
  PartitionClaims(Group group, const JoinOptions& options);

  [[nodiscard]] const PartitionDiscovery& discovery() const { return discovery_; }
  // Adds the partitions that have appeared, and returns whether there were any.
  bool add_new();
  // As Membership::drop_deleted().
  [[nodiscard]] bool drop_deleted(const PartitionLog& log);
  // The claims in topics that were dropped since the last call. Each is revoked or finished.
  [[nodiscard]] std::vector<AssignmentId> take_dropped() { return std::exchange(dropped_, {}); }

  [[nodiscard]] const PartitionClaim& operator[](AssignmentId id) const { return claims_[id]; }
  [[nodiscard]] const std::vector<WantedPartition>& wanted() const { return wanted_; }
  [[nodiscard]] Subscriptions subscriptions() const;

  // Returns nullopt if another member owns the partition, or if it turns out to be finished.
  [[nodiscard]] std::optional<Assignment> try_claim(AssignmentId id);
  void revoke(AssignmentId id) { claims_[id].state = ClaimState::revoked; }
  void commit(std::span<const Progress> progress);
  void release(AssignmentId id);
  // These three are as in Membership.
  void end_early(AssignmentId id, Offset until);
  [[nodiscard]] std::string load_deliveries(AssignmentId id) const;
  void store_deliveries(AssignmentId id, const std::string& words);
  // Whether this member has no partition left to read or wait for.
  [[nodiscard]] bool all_finished();

 private:
  enum class Arrival { at_launch, late };

  void add(const std::vector<PartitionName>& names, Arrival arrival);
  void add_topic(const std::string& name, const std::vector<PartitionId>& ids, Arrival arrival);
  void add_partitions(GroupOffsets& offsets, const std::vector<PartitionId>& ids, Arrival arrival);
  [[nodiscard]] Offset find_range(PartitionClaim& claim, std::optional<Offset> committed,
                                  bool uses_from) const;
  [[nodiscard]] std::optional<Assignment> lock_and_open(AssignmentId id);
  // Runs `work`. If that fails because the topic was deleted, `offsets` is destroyed.
  template <class Work>
  void unless_deleted(GroupOffsets& offsets, const Work& work);
  [[nodiscard]] bool drop_if_deleted(GroupOffsets& offsets);

  Group group_;
  const JoinOptions& options_;
  std::unique_ptr<Source> source_;
  PartitionDiscovery discovery_{*source_, options_.selection};
  std::vector<AssignmentId> dropped_;
  bool has_new_folder_ = false;  // the current add() has created the group's folder for a topic
  std::map<std::string, GroupOffsets> topics_;
  std::deque<PartitionClaim> claims_;
  std::vector<WantedPartition> wanted_;  // one for each claim
};

}  // namespace bark
