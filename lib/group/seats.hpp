#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>

#include "group/group_offsets.hpp"
#include "group/join_options.hpp"
#include "group/membership.hpp"
#include "group/quota.hpp"

namespace bark {

enum class SeatState { away, held, recalled, finished };

// A partition that a member wants, whoever has it now.
struct Seat {
  GroupOffsets* offsets = nullptr;
  PartitionId id = 0;
  SeatState state = SeatState::away;
  Offset until = Offset::max();
  Offset reached;  // by us, whether or not it was committed
  bool was_pending = false;
  std::optional<Offset> fresh_start;  // the log's start, if we found no offset and began there
  std::unique_ptr<PartitionLog> log;  // while it is ours
};

// The partitions that one member wants: how each is started, taken, committed and given back.
// Whether to take one is for the caller to say. `options` must outlive it.
class Seats {
 public:
  // Commits the starting position wherever the group has no offset.
  Seats(Group group, const JoinOptions& options);

  // Adds the topics and partitions that have appeared, and says whether there were any. Throws if
  // one was deleted.
  bool add_new();
  [[nodiscard]] std::vector<std::string> missing_topics() const;
  void check_topics_exist() const;

  [[nodiscard]] const Seat& operator[](ShareId id) const { return seats_[id]; }
  [[nodiscard]] const std::vector<WantedPartition>& wanted() const { return wanted_; }
  [[nodiscard]] Subscriptions subscriptions() const;

  // Nothing if another member has it, or if it turns out to be finished.
  [[nodiscard]] std::optional<Grant> take(ShareId id);
  void recall(ShareId id) { seats_[id].state = SeatState::recalled; }
  void commit(std::span<const Progress> progress);
  void release(ShareId id);
  // Whether nothing is left for this member to wait for.
  [[nodiscard]] bool all_finished();

 private:
  enum class Arrival { at_launch, late };

  bool add(const std::vector<PartitionName>& names, Arrival arrival);
  void add_of_topic(GroupOffsets& offsets, const std::vector<PartitionId>& ids, Arrival arrival);

  Group group_;
  const JoinOptions& options_;
  std::unique_ptr<Source> source_;
  std::map<std::string, GroupOffsets> topics_;
  std::set<std::pair<std::string, PartitionId>> known_;
  std::deque<Seat> seats_;
  std::vector<WantedPartition> wanted_;  // one for each seat
};

}  // namespace bark
