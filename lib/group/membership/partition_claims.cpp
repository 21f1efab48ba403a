#include "group/membership/partition_claims.hpp"

#include <algorithm>

#include "fs/folder.hpp"
#include "group/offsets/pending.hpp"
#include "partition/stored_log.hpp"
#include "stream/directory_source.hpp"

namespace bark {

PartitionClaims::PartitionClaims(Group group, const JoinOptions& options)
    : group_(std::move(group)),
      options_(options),
      source_(open_directory_source(group_.directory(), ReadLevel::durable)),
      deleted_(options.selection, group_.directory().reporter()) {
  group_.directory().check_writable();
  add(options.partitions_at_launch(*source_), Arrival::at_launch);
}

template <class Work>
void PartitionClaims::unless_deleted(GroupOffsets& offsets, const Work& work) {
  try {
    work();
  } catch (const Error&) {
    if (!drop_if_deleted(offsets)) throw;
  }
}

bool PartitionClaims::drop_if_deleted(GroupOffsets& offsets) {
  const std::string name = offsets.topic().name();
  if (offsets.topic().place(0).topic_exists() || !deleted_.excuse(name)) return false;
  for (AssignmentId id = 0; id < seats_.size(); ++id) {
    PartitionClaim& seat = seats_[id];
    if (seat.offsets != &offsets) continue;
    seat.offsets = nullptr;
    seat.state = seat.log ? ClaimState::revoked : ClaimState::finished;
    wanted_[id].topic_id.clear();
    dropped_.push_back(id);
  }
  known_.erase(known_.lower_bound({name, 0}), known_.upper_bound({name, max_partitions}));
  topics_.erase(name);
  must_rescan_ = true;
  return true;
}

bool PartitionClaims::drop_deleted(const PartitionLog& log) {
  const auto seat =
      std::ranges::find(seats_, &log, [](const PartitionClaim& each) { return each.log.get(); });
  return seat->offsets == nullptr || drop_if_deleted(*seat->offsets);
}

bool PartitionClaims::add_new() {
  const bool may_have_changed = options_.selection.may_have_changed(*source_);
  if (!std::exchange(must_rescan_, false) && !may_have_changed) return false;
  for (auto entry = topics_.begin(); entry != topics_.end();) {
    GroupOffsets& offsets = (entry++)->second;
    unless_deleted(offsets, [&] { offsets.refresh(); });
  }
  return add(options_.selection.partitions_in(*source_, IfMissing::ignore), Arrival::late);
}

bool PartitionClaims::add(const std::vector<PartitionName>& names, Arrival arrival) {
  std::vector<std::pair<std::string, std::vector<PartitionId>>> fresh;
  for (const PartitionName& name : names) {
    if (known_.contains({name.topic, name.id})) continue;
    if (fresh.empty() || fresh.back().first != name.topic) fresh.push_back({name.topic, {}});
    fresh.back().second.push_back(name.id);
  }
  has_new_folder_ = false;
  for (const auto& [topic, ids] : fresh) add_topic(topic, ids, arrival);
  if (has_new_folder_) discard_replaced_topics(group_);
  return !fresh.empty();
}

void PartitionClaims::add_topic(const std::string& name, const std::vector<PartitionId>& ids,
                                Arrival arrival) {
  const bool is_new = !topics_.contains(name);
  try {
    if (is_new) {
      const Topic topic = Topic::open(group_.directory(), name);
      has_new_folder_ = has_new_folder_ || !exists(group_.folder_for(topic));
      topics_.try_emplace(name, group_, topic);
      deleted_.forget(name);
    }
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::not_found || !deleted_.excuse(name)) throw;
    return;
  }
  for (const PartitionId id : ids) known_.emplace(name, id);
  GroupOffsets& offsets = topics_.at(name);
  unless_deleted(offsets, [&] {
    if (!is_new) offsets.refresh();
    add_of_topic(offsets, ids, arrival);
  });
}

void PartitionClaims::add_of_topic(GroupOffsets& offsets, const std::vector<PartitionId>& ids,
                                   Arrival arrival) {
  const OffsetFile stored = offsets.file();
  const std::vector<PartitionId> pending =
      options_.commits ? pending_partitions(offsets.folder()) : std::vector<PartitionId>();
  // All that a late partition holds is new, so it is read whole.
  const bool is_placed = arrival == Arrival::at_launch && options_.from;
  const std::vector<bool> placed =
      is_placed ? group_.partitions_started_by(*options_.from, offsets.topic())
                : std::vector<bool>(offsets.topic().partitions());
  PartitionOffsets starts;
  for (const PartitionId id : ids) {
    PartitionClaim& seat = seats_.emplace_back(PartitionClaim{.offsets = &offsets, .id = id});
    wanted_.push_back({offsets.topic().id(), id});
    // Read before the log is, so that an offset past its end is no mere race.
    const std::optional<Commit> commit = stored.read(id);
    if (is_placed && (commit || !placed[id])) {
      options_.report_ignored_from(offsets.topic().name(), id);
    }
    if (commit && options_.follows) continue;
    StoredLog log(offsets.topic().place(id), ReadLevel::durable, group_.directory().reporter());
    Offset start = commit ? commit->offset : log.bounds().begin;
    if (!commit && placed[id]) start = options_.start_in(log);
    if (!commit && start == log.bounds().begin) seat.fresh_start = start;
    if (!commit && options_.commits) starts[id] = start;
    if (!commit && !options_.commits) seat.reached = start;
    if (options_.follows) continue;
    seat.until = log.bounds().end;
    seat.was_pending = std::ranges::binary_search(pending, id);
    if (start > seat.until) throw misplaced_offset_error(log, start);
    if (commit && start == seat.until && !seat.was_pending) seat.state = ClaimState::finished;
  }
  offsets.commit(std::move(starts), Move::first);
}

std::vector<std::string> PartitionClaims::missing_topics() const {
  std::vector<std::string> missing = options_.selection.topics;
  std::erase_if(missing, [&](const std::string& topic) {
    return is_glob(topic) ? !seats_.empty() : topics_.contains(topic);
  });
  return missing;
}

void PartitionClaims::check_topics_exist() const {
  if (missing_topics().empty()) return;
  static_cast<void>(options_.selection.partitions_in(*source_, IfMissing::fail));
}

Subscriptions PartitionClaims::subscriptions() const {
  Subscriptions subscriptions;
  for (const WantedPartition& partition : wanted_) {
    if (!partition.topic_id.empty()) subscriptions[partition.topic_id].push_back(partition.id);
  }
  return subscriptions;
}

std::optional<Assignment> PartitionClaims::take(AssignmentId id) {
  std::optional<Assignment> grant;
  unless_deleted(*seats_[id].offsets, [&] { grant = own(id); });
  return grant;
}

std::optional<Assignment> PartitionClaims::own(AssignmentId id) {
  PartitionClaim& seat = seats_[id];
  GroupOffsets& offsets = *seat.offsets;
  if (!offsets.try_own(seat.id)) return std::nullopt;
  if (options_.on_claim) {
    options_.on_claim(offsets, seat.id);
  } else if (options_.commits) {
    refuse_if_pending(group_, offsets.folder(), seat.id);
  }
  seat.was_pending = false;
  seat.reached = std::max(seat.reached, offsets.committed(seat.id).value_or(seat.reached));
  if (seat.reached >= seat.until) {
    release(id);
    return std::nullopt;
  }
  seat.log = std::make_unique<StoredLog>(offsets.topic().place(seat.id), ReadLevel::durable,
                                         group_.directory().reporter());
  seat.state = ClaimState::held;
  return Assignment{id, seat.log.get(), seat.reached, seat.until, seat.fresh_start != seat.reached};
}

void PartitionClaims::commit(std::span<const Progress> progress) {
  std::map<GroupOffsets*, PartitionOffsets> by_topic;
  for (const auto& [id, next] : progress) by_topic[seats_[id].offsets][seats_[id].id] = next;
  for (auto& entry : by_topic) {
    if (!options_.commits || entry.first == nullptr) continue;
    unless_deleted(*entry.first, [&] { entry.first->commit(std::move(entry.second)); });
  }
  for (const auto& [id, next] : progress) seats_[id].reached = next;
}

void PartitionClaims::release(AssignmentId id) {
  PartitionClaim& seat = seats_[id];
  if (seat.offsets != nullptr) seat.offsets->disown(seat.id);
  seat.log.reset();
  const bool is_over = seat.offsets == nullptr || seat.reached >= seat.until;
  seat.state = is_over ? ClaimState::finished : ClaimState::away;
}

bool PartitionClaims::all_finished() {
  return std::ranges::all_of(seats_, [&](PartitionClaim& seat) {
    if (seat.state != ClaimState::away) return seat.state == ClaimState::finished;
    const bool is_anothers = seat.offsets->is_owned_by_another(seat.id);
    unless_deleted(*seat.offsets, [&] {
      if (seat.offsets->committed(seat.id) >= seat.until && (is_anothers || !seat.was_pending)) {
        seat.state = ClaimState::finished;
      }
    });
    return seat.state == ClaimState::finished || (is_anothers && !options_.commits);
  });
}

}  // namespace bark
