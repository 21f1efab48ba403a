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
      source_(open_directory_source(group_.directory(), ReadLevel::durable)) {
  group_.directory().check_writable();
  const IfMissing if_missing = options.follows ? IfMissing::ignore : IfMissing::fail;
  add(discovery_.find_at_launch(if_missing, options.from, options.to), Arrival::at_launch);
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
  if (offsets.topic().paths(0).topic_exists() || !discovery_.deleted().excuse(name)) return false;
  for (AssignmentId id = 0; id < claims_.size(); ++id) {
    PartitionClaim& claim = claims_[id];
    if (claim.offsets != &offsets) continue;
    claim.offsets = nullptr;
    claim.state = claim.log ? ClaimState::revoked : ClaimState::finished;
    wanted_[id].topic_id.clear();
    dropped_.push_back(id);
  }
  discovery_.forget(name);
  topics_.erase(name);
  return true;
}

bool PartitionClaims::drop_deleted(const PartitionLog& log) {
  const auto claim =
      std::ranges::find(claims_, &log, [](const PartitionClaim& each) { return each.log.get(); });
  return claim->offsets == nullptr || drop_if_deleted(*claim->offsets);
}

bool PartitionClaims::add_new() {
  if (!discovery_.may_have_changed()) return false;
  // Deleted topics are dropped first, so that a new topic of the same name is found.
  for (auto entry = topics_.begin(); entry != topics_.end();) {
    GroupOffsets& offsets = (entry++)->second;
    unless_deleted(offsets, [&] { offsets.refresh(); });
  }
  const std::vector<PartitionName> names = discovery_.find_new();
  add(names, Arrival::late);
  return !names.empty();
}

void PartitionClaims::add(const std::vector<PartitionName>& names, Arrival arrival) {
  std::vector<PartitionId> ids;
  for (auto name = names.begin(); name != names.end(); ++name) {
    ids.push_back(name->id);
    if (name + 1 != names.end() && name[1].topic == name->topic) continue;
    add_topic(name->topic, std::exchange(ids, {}), arrival);
  }
  if (std::exchange(has_new_folder_, false)) discard_replaced_topics(group_);
}

void PartitionClaims::add_topic(const std::string& name, const std::vector<PartitionId>& ids,
                                Arrival arrival) {
  const bool is_new = !topics_.contains(name);
  try {
    if (is_new) {
      const Topic topic = Topic::open(group_.directory(), name);
      has_new_folder_ = has_new_folder_ || !exists(group_.folder_for(topic));
      topics_.try_emplace(name, group_, topic);
    }
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::not_found || !discovery_.deleted().excuse(name)) throw;
    return discovery_.forget(name);
  }
  GroupOffsets& offsets = topics_.at(name);
  unless_deleted(offsets, [&] {
    if (!is_new) offsets.refresh();
    add_partitions(offsets, ids, arrival);
  });
}

void PartitionClaims::add_partitions(GroupOffsets& offsets, const std::vector<PartitionId>& ids,
                                     Arrival arrival) {
  const OffsetFile stored = offsets.file();
  const std::vector<PartitionId> pending =
      options_.commits ? pending_partitions(offsets.folder()) : std::vector<PartitionId>();
  // A partition that appears after the launch holds only new records, so `from` does not apply.
  const bool has_from = arrival == Arrival::at_launch && options_.from;
  const std::vector<bool> uses_from =
      has_from ? group_.partitions_started_by(*options_.from, offsets.topic())
               : std::vector<bool>(offsets.topic().partitions());
  PartitionOffsets starts;
  for (const PartitionId id : ids) {
    PartitionClaim& claim = claims_.emplace_back(PartitionClaim{.offsets = &offsets, .id = id});
    wanted_.push_back({offsets.topic().id(), id});
    // The offset is read before the log, so that an offset past the log's end is not just a race.
    const std::optional<Commit> commit = stored.read(id);
    if (has_from && (commit || !uses_from[id])) {
      options_.report_ignored_from(offsets.topic().name(), id);
    }
    if (commit && options_.follows) continue;
    claim.was_pending = !options_.follows && std::ranges::binary_search(pending, id);
    const Offset start =
        find_range(claim, commit ? std::optional(commit->offset) : std::nullopt, uses_from[id]);
    if (!commit && options_.commits) starts[id] = start;
  }
  offsets.commit(std::move(starts), Move::first);
}

// Returns where the group starts in the partition, and fills in where this member stops.
Offset PartitionClaims::find_range(PartitionClaim& claim, std::optional<Offset> committed,
                                   bool uses_from) const {
  StoredLog log(claim.offsets->topic().paths(claim.id), ReadLevel::durable);
  Offset start = committed.value_or(log.bounds().begin);
  if (!committed) {
    if (uses_from) start = options_.start_in(log);
    if (start == log.bounds().begin) claim.fresh_start = start;
    if (!options_.commits) claim.reached = start;
  }
  if (options_.follows) return start;
  log.note_held_back();
  claim.until = log.bounds().end;
  if (start > claim.until) throw out_of_range_error(log, start, Resettable::yes);
  if (committed == claim.until && !claim.was_pending) claim.state = ClaimState::finished;
  return start;
}

Subscriptions PartitionClaims::subscriptions() const {
  Subscriptions subscriptions;
  for (const WantedPartition& partition : wanted_) {
    if (!partition.topic_id.empty()) subscriptions[partition.topic_id].push_back(partition.id);
  }
  return subscriptions;
}

std::optional<Assignment> PartitionClaims::try_claim(AssignmentId id) {
  std::optional<Assignment> assignment;
  unless_deleted(*claims_[id].offsets, [&] { assignment = lock_and_open(id); });
  return assignment;
}

std::optional<Assignment> PartitionClaims::lock_and_open(AssignmentId id) {
  PartitionClaim& claim = claims_[id];
  GroupOffsets& offsets = *claim.offsets;
  if (!offsets.try_own(claim.id)) return std::nullopt;
  if (options_.on_claim) {
    options_.on_claim(offsets, claim.id);
  } else if (options_.commits) {
    refuse_if_pending(group_, offsets.folder(), claim.id);
  }
  claim.was_pending = false;
  claim.reached = std::max(claim.reached, offsets.committed(claim.id).value_or(claim.reached));
  if (claim.reached >= claim.until) {
    release(id);
    return std::nullopt;
  }
  claim.log = std::make_unique<StoredLog>(offsets.topic().paths(claim.id), ReadLevel::durable);
  claim.state = ClaimState::owned;
  return Assignment{id, claim.log.get(), claim.reached, claim.until,
                    claim.fresh_start != claim.reached};
}

void PartitionClaims::commit(std::span<const Progress> progress) {
  std::map<GroupOffsets*, PartitionOffsets> by_topic;
  for (const auto& [id, next] : progress) by_topic[claims_[id].offsets][claims_[id].id] = next;
  for (auto& entry : by_topic) {
    if (!options_.commits || entry.first == nullptr) continue;
    unless_deleted(*entry.first, [&] { entry.first->commit(std::move(entry.second)); });
  }
  for (const auto& [id, next] : progress) claims_[id].reached = next;
}

void PartitionClaims::release(AssignmentId id) {
  PartitionClaim& claim = claims_[id];
  if (claim.offsets != nullptr) claim.offsets->disown(claim.id);
  claim.log.reset();
  const bool is_over = claim.offsets == nullptr || claim.reached >= claim.until;
  claim.state = is_over ? ClaimState::finished : ClaimState::wanted;
}

void PartitionClaims::end_early(AssignmentId id, Offset until) {
  claims_[id].until = std::min(claims_[id].until, until);
}

std::string PartitionClaims::load_deliveries(AssignmentId id) const {
  const PartitionClaim& claim = claims_[id];
  if (claim.offsets == nullptr) return "";
  return read_file(deliveries_path(claim.offsets->folder(), claim.id)).value_or("");
}

void PartitionClaims::store_deliveries(AssignmentId id, const std::string& words) {
  const PartitionClaim& claim = claims_[id];
  if (claim.offsets == nullptr) return;
  unless_deleted(*claim.offsets,
                 [&] { replace_file(deliveries_path(claim.offsets->folder(), claim.id), words); });
}

bool PartitionClaims::all_finished() {
  return std::ranges::all_of(claims_, [&](PartitionClaim& claim) {
    if (claim.state != ClaimState::wanted) return claim.state == ClaimState::finished;
    const bool has_other_owner = claim.offsets->is_owned_by_another(claim.id);
    unless_deleted(*claim.offsets, [&] {
      if (claim.offsets->committed(claim.id) >= claim.until &&
          (has_other_owner || !claim.was_pending)) {
        claim.state = ClaimState::finished;
      }
    });
    return claim.state == ClaimState::finished || (has_other_owner && !options_.commits);
  });
}

}  // namespace bark
