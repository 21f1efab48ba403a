#include "group/seats.hpp"

#include <algorithm>

#include "group/pending.hpp"
#include "partition/stored_log.hpp"
#include "stream/directory_source.hpp"

namespace bark {

Seats::Seats(Group group, const JoinOptions& options)
    : group_(std::move(group)),
      options_(options),
      source_(open_directory_source(group_.directory(), ReadLevel::durable)) {
  group_.directory().check_writable();
  add(options.partitions_at_launch(*source_), Arrival::at_launch);
}

bool Seats::add_new() {
  for (auto& [name, offsets] : topics_) offsets.refresh();
  return add(options_.selection.partitions_in(*source_, IfMissing::ignore), Arrival::late);
}

bool Seats::add(const std::vector<PartitionName>& names, Arrival arrival) {
  std::vector<std::pair<std::string, std::vector<PartitionId>>> fresh;
  for (const PartitionName& name : names) {
    if (!known_.emplace(name.topic, name.id).second) continue;
    if (fresh.empty() || fresh.back().first != name.topic) fresh.push_back({name.topic, {}});
    fresh.back().second.push_back(name.id);
  }
  for (const auto& [topic, ids] : fresh) {
    const auto [entry, is_new] =
        topics_.try_emplace(topic, group_, Topic::open(group_.directory(), topic));
    if (!is_new) entry->second.refresh();
    add_of_topic(entry->second, ids, arrival);
  }
  return !fresh.empty();
}

void Seats::add_of_topic(GroupOffsets& offsets, const std::vector<PartitionId>& ids,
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
    Seat& seat = seats_.emplace_back(Seat{.offsets = &offsets, .id = id});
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
    if (commit && start == seat.until && !seat.was_pending) seat.state = SeatState::finished;
  }
  offsets.commit(std::move(starts), Move::first);
}

std::vector<std::string> Seats::missing_topics() const {
  std::vector<std::string> missing = options_.selection.topics;
  std::erase_if(missing, [&](const std::string& topic) {
    return is_glob(topic) ? !topics_.empty() : topics_.contains(topic);
  });
  return missing;
}

void Seats::check_topics_exist() const {
  if (missing_topics().empty()) return;
  static_cast<void>(options_.selection.partitions_in(*source_, IfMissing::fail));
}

Subscriptions Seats::subscriptions() const {
  Subscriptions subscriptions;
  for (const WantedPartition& partition : wanted_) {
    subscriptions[partition.topic_id].push_back(partition.id);
  }
  return subscriptions;
}

std::optional<Grant> Seats::take(ShareId id) {
  Seat& seat = seats_[id];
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
  seat.state = SeatState::held;
  return Grant{id, seat.log.get(), seat.reached, seat.until, seat.fresh_start != seat.reached};
}

void Seats::commit(std::span<const Progress> progress) {
  std::map<GroupOffsets*, PartitionOffsets> by_topic;
  for (const auto& [id, next] : progress) by_topic[seats_[id].offsets][seats_[id].id] = next;
  if (options_.commits) {
    for (auto& [offsets, moved] : by_topic) offsets->commit(std::move(moved));
  }
  for (const auto& [id, next] : progress) seats_[id].reached = next;
}

void Seats::release(ShareId id) {
  Seat& seat = seats_[id];
  seat.offsets->disown(seat.id);
  seat.log.reset();
  seat.state = seat.reached >= seat.until ? SeatState::finished : SeatState::away;
}

bool Seats::all_finished() {
  return std::ranges::all_of(seats_, [&](Seat& seat) {
    if (seat.state != SeatState::away) return seat.state == SeatState::finished;
    const bool is_anothers = seat.offsets->is_owned_by_another(seat.id);
    if (seat.offsets->committed(seat.id) >= seat.until && (is_anothers || !seat.was_pending)) {
      seat.state = SeatState::finished;
    }
    return seat.state == SeatState::finished || (is_anothers && !options_.commits);
  });
}

}  // namespace bark
