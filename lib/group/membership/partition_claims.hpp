#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "group/membership/join_options.hpp"
#include "group/membership/membership.hpp"
#include "group/membership/quota.hpp"
#include "group/offsets/group_offsets.hpp"
#include "stream/deleted_topics.hpp"

namespace bark {

enum class ClaimState { away, held, revoked, finished };

// A partition that a member wants, whoever has it now.
struct PartitionClaim {
  GroupOffsets* offsets = nullptr;  // null once the topic was deleted
  PartitionId id = 0;
  ClaimState state = ClaimState::away;
  Offset until = Offset::max();
  Offset reached;  // by us, whether or not it was committed
  bool was_pending = false;
  std::optional<Offset> fresh_start;  // the log's start, if we found no offset and began there
  std::unique_ptr<PartitionLog> log;  // while it is ours
};

// The partitions that one member wants: how each is started, taken, committed and given back.
// Whether to take one is for the caller to say. `options` must outlive it.
class PartitionClaims {
 public:
  // Commits the starting position wherever the group has no offset.
  PartitionClaims(Group group, const JoinOptions& options);

  // Adds the topics and partitions that have appeared, and says whether there were any.
  bool add_new();
  // As Membership::drop_deleted. Every other call also drops a deleted topic that it meets, or
  // throws if that was given by name.
  [[nodiscard]] bool drop_deleted(const PartitionLog& log);
  // The seats of the topics that were dropped since the last call. Those that were held are
  // revoked, and the others finished.
  [[nodiscard]] std::vector<AssignmentId> take_dropped() { return std::exchange(dropped_, {}); }
  [[nodiscard]] std::vector<std::string> missing_topics() const;
  void check_topics_exist() const;

  [[nodiscard]] const PartitionClaim& operator[](AssignmentId id) const { return seats_[id]; }
  [[nodiscard]] const std::vector<WantedPartition>& wanted() const { return wanted_; }
  [[nodiscard]] Subscriptions subscriptions() const;

  // Nothing if another member has it, or if it turns out to be finished.
  [[nodiscard]] std::optional<Assignment> take(AssignmentId id);
  void recall(AssignmentId id) { seats_[id].state = ClaimState::revoked; }
  void commit(std::span<const Progress> progress);
  void release(AssignmentId id);
  // Whether nothing is left for this member to wait for.
  [[nodiscard]] bool all_finished();

 private:
  enum class Arrival { at_launch, late };

  bool add(const std::vector<PartitionName>& names, Arrival arrival);
  void add_topic(const std::string& name, const std::vector<PartitionId>& ids, Arrival arrival);
  void add_of_topic(GroupOffsets& offsets, const std::vector<PartitionId>& ids, Arrival arrival);
  [[nodiscard]] std::optional<Assignment> own(AssignmentId id);
  // Runs `work`, which may fail because the topic was deleted. `offsets` is then destroyed.
  template <class Work>
  void unless_deleted(GroupOffsets& offsets, const Work& work);
  [[nodiscard]] bool drop_if_deleted(GroupOffsets& offsets);

  Group group_;
  const JoinOptions& options_;
  std::unique_ptr<Source> source_;
  DeletedTopics deleted_;
  std::vector<AssignmentId> dropped_;
  bool must_rescan_ = false;
  bool has_new_folder_ = false;  // made for a topic during this add()
  std::map<std::string, GroupOffsets> topics_;
  std::set<std::pair<std::string, PartitionId>> known_;
  std::deque<PartitionClaim> seats_;
  std::vector<WantedPartition> wanted_;  // one for each seat
};

}  // namespace bark
