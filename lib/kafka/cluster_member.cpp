#include "kafka/cluster_member.hpp"

#include <algorithm>

#include "base/quote.hpp"
#include "base/time.hpp"
#include "kafka/cluster.hpp"
#include "kafka/cluster_source.hpp"
#include "kafka/group_client.hpp"
#include "process/signals.hpp"
#include "stream/deleted_topics.hpp"

namespace bark {
namespace {

class ClusterMember final : public Membership {
 public:
  ClusterMember(const ClusterConfig& config, const std::string& group, JoinOptions options)
      : options_(std::move(options)),
        reporter_(config.reporter()),
        source_(open_cluster_source(config)),
        group_(config, group),
        deleted_(options_.selection, reporter_) {
    const std::vector<PartitionName> names = options_.partitions_at_launch(*source_);
    if (names.empty()) reporter_.note("waiting for the topic to appear in " + source_->name());
    note_launch(names);
    if (options_.follows || !unfinished_.empty() || must_renew_) subscribe(names);
  }

  Rebalance rebalance() override {
    Rebalance change;
    const Clock::time_point now = Clock::now();
    if (options_.follows && now >= next_rescan_) {
      subscribe(options_.selection.partitions_in(*source_, IfMissing::ignore));
      next_rescan_ = Clock::now() + rescan_interval;
    }
    if (stage_ != Stage::giving_up && now >= next_poll_) {
      next_poll_ = now + poll_interval;
      if (!verdict_) verdict_ = poll_group();
    }
    if (const auto verdict = std::exchange(verdict_, std::nullopt)) obey(*verdict, change);
    grant(std::exchange(to_grant_, {}), change);
    for (const AssignmentId id : std::exchange(lost_, {})) change.revoked.push_back(id);
    return change;
  }

  void commit(std::span<const Progress> progress) override {
    GroupPlaces places;
    for (const Progress& each : progress) {
      if (const AssignedPartition& share = shares_.at(each.id); !share.is_lost)
        places[share.key] = each.next;
    }
    if (!options_.commits || commit_to_group(places)) return note_reached(places);
    reporter_.warn(
        format("group {} went on without this member, so its last records will be delivered again",
               quote(group_.name())));
  }

  void release(AssignmentId id) override {
    shares_.erase(id);
    std::erase(lost_, id);
    if (revoked_.erase(id) > 0 && revoked_.empty()) give_up();
  }

  bool is_done() override {
    if (options_.follows) return false;
    if (stage_ == Stage::settled && Clock::now() >= next_question_) {
      note_reached(group_.committed(unfinished_).places);
      next_question_ = Clock::now() + question_interval;
    }
    return unfinished_.empty() && !must_renew_;
  }

  Changes wait(Clock::time_point deadline, const Output* output) override {
    if (stage_ == Stage::joining && options_.commits && !topics_.empty()) {
      await_verdict(output);
      return {};
    }
    deadline = std::min(deadline, Clock::now() + idle_interval);
    if (options_.follows && !shares_.empty()) return source_->wait(deadline, output);
    sleep_until(deadline, output);
    return {};
  }

  void check_topics_exist() override { options_.selection.check_exists(*source_); }

  bool drop_deleted(const PartitionLog& log) override { return drop_topic(log.topic()); }

 private:
  static constexpr Duration poll_interval{5};
  static constexpr Duration idle_interval{100};
  static constexpr Duration question_interval{100};
  static constexpr Duration rescan_interval{1000};

  enum class Stage { joining, settled, giving_up };

  struct AssignedPartition {
    PartitionKey key;
    std::unique_ptr<PartitionLog> log;
    bool is_lost = false;  // its topic was deleted
  };

  // To join takes a while, and what is appended meanwhile must change neither ends nor starts.
  void note_launch(const std::vector<PartitionName>& names) {
    std::vector<std::unique_ptr<PartitionLog>> logs;
    for (const PartitionName& name : names) {
      logs.push_back(source_->open(name.topic, name.id));
      unfinished_.emplace(name.topic, name.id);
    }
    auto [reached, by_bark] = group_.committed(unfinished_);
    must_renew_ = options_.commits && !reached.empty();
    for (const std::unique_ptr<PartitionLog>& log : logs) {
      const PartitionKey key{log->topic(), log->id()};
      const OffsetRange bounds = log->bounds();
      ends_[key] = bounds.end;
      if (reached.contains(key)) {
        if (reached[key] > bounds.end) throw log->out_of_range(reached[key], bounds);
        options_.report_ignored_from(key.first, key.second);
      } else if (options_.from) {
        const bool is_new = !options_.from->names_offsets() && was_added(key, by_bark);
        starts_[key] = is_new ? bounds.begin : options_.start_in(*log);
      } else {
        reached[key] = bounds.begin;
      }
    }
    note_reached(reached);
  }

  // Bark commits a start for every partition, so one beyond those was added since. Other clients
  // may commit only where they have read a record.
  static bool was_added(const PartitionKey& key, const std::set<PartitionKey>& committed_by_bark) {
    const auto next = committed_by_bark.upper_bound(key);
    if (next != committed_by_bark.end() && next->first == key.first) return false;
    return next != committed_by_bark.begin() && std::prev(next)->first == key.first;
  }

  void note_reached(const GroupPlaces& places) {
    for (const auto& [key, offset] : places) {
      const auto end = ends_.find(key);
      if (end != ends_.end() && offset >= end->second) unfinished_.erase(key);
    }
  }

  void subscribe(const std::vector<PartitionName>& names) {
    const std::size_t before = topics_.size();
    for (const PartitionName& name : names) {
      topics_.insert(name.topic);
      const auto [key, is_new] = known_.emplace(name.topic, name.id);
      if (!is_new) continue;
      deleted_.forget(name.topic);
      // The group may not have noticed that a topic was deleted and made again.
      if (!options_.commits || dropped_.erase(*key) > 0) to_grant_.insert(*key);
    }
    if (options_.commits && topics_.size() > before) group_.subscribe(topics_);
  }

  // False if the topic was given by name. We stay subscribed, in case it is made again.
  bool drop_topic(const std::string& topic) {
    if (!deleted_.excuse(topic)) return false;
    const auto is_of_topic = [&](const PartitionKey& key) { return key.first == topic; };
    std::erase_if(unfinished_, is_of_topic);
    std::erase_if(known_, is_of_topic);
    std::erase_if(starts_, [&](const auto& entry) { return is_of_topic(entry.first); });
    for (auto& [id, share] : shares_) {
      if (!is_of_topic(share.key) || std::exchange(share.is_lost, true)) continue;
      lost_.push_back(id);
      if (!revoked_.contains(id)) dropped_.insert(share.key);
    }
    return true;
  }

  // Whether the topic was deleted. Throws if we cannot go on without it.
  bool drop_if_deleted(const std::string& topic) {
    if (!source_->partitions(topic).empty()) return false;
    if (drop_topic(topic)) return true;
    throw deleted_from_cluster(topic, source_->name());
  }

  std::optional<GroupClient::Verdict> poll_group() {
    try {
      return group_.poll();
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::not_found) throw;
    }
    for (const std::string& topic : topics_) drop_if_deleted(topic);
    return std::nullopt;
  }

  // As GroupClient::commit, but it leaves out the topics that turn out to be deleted.
  bool commit_to_group(GroupPlaces& places) {
    try {
      return group_.commit(places);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::not_found) throw;
    }
    std::erase_if(places, [&](const auto& entry) { return drop_if_deleted(entry.first.first); });
    return group_.commit(places);
  }

  // To join may take seconds, which must not count as a time in which no records came.
  void await_verdict(const Output* output) {
    Clock::time_point next_check = Clock::now() + rescan_interval;
    for (verdict_ = poll_group(); !verdict_ && !stop_requested(); verdict_ = poll_group()) {
      sleep_until(Clock::now() + poll_interval, output);
      if (Clock::now() < next_check) continue;
      // This throws if the cluster has gone. With no topic left, no verdict may ever come.
      if (std::ranges::all_of(topics_, [&](const auto& topic) { return drop_if_deleted(topic); })) {
        must_renew_ = false;
        return;
      }
      next_check = Clock::now() + rescan_interval;
    }
  }

  void obey(const GroupClient::Verdict& verdict, Rebalance& change) {
    if (verdict.kind == GroupClient::Verdict::Kind::assign) {
      group_.accept();
      stage_ = Stage::settled;
      if (std::exchange(must_renew_, false)) renew(verdict.partitions);
      to_grant_.insert(verdict.partitions.begin(), verdict.partitions.end());
      return;
    }
    stage_ = Stage::giving_up;
    const bool revokes_all = !group_.is_cooperative();
    const auto is_revoked = [&](const PartitionKey& key) {
      return revokes_all || verdict.partitions.contains(key);
    };
    std::erase_if(dropped_, is_revoked);
    std::erase_if(to_grant_, is_revoked);
    for (const auto& [id, share] : shares_) {
      if (is_revoked(share.key)) revoked_.insert(id);
    }
    change.revoked.assign(revoked_.begin(), revoked_.end());
    if (revoked_.empty()) give_up();
  }

  void give_up() {
    group_.accept();
    stage_ = shares_.empty() ? Stage::joining : Stage::settled;
  }

  // A broker drops offsets after offsets.retention.minutes. It counts from when the group became
  // empty or, for some kinds of group, from each commit. So we both join and commit them again.
  void renew(const std::set<PartitionKey>& keys) {
    GroupPlaces places = group_.committed(keys).places;
    commit_to_group(places);
  }

  void grant(const std::set<PartitionKey>& keys, Rebalance& change) {
    const GroupPlaces committed = group_.committed(keys).places;
    note_reached(committed);
    GroupPlaces first_places;
    std::string described;
    bool is_deleted = false;
    for (const PartitionKey& key : keys) {
      if (!options_.follows && !unfinished_.contains(key)) continue;
      // That also lets the source look up all of a topic's bounds at once.
      if (std::exchange(described, key.first) != key.first) is_deleted = drop_if_deleted(key.first);
      if (is_deleted) continue;
      AssignedPartition& share = shares_[++last_id_] = {key, source_->open(key.first, key.second)};
      Assignment grant{last_id_, share.log.get(), share.log->bounds().begin};
      if (const auto place = committed.find(key); place != committed.end()) {
        grant.from = place->second;
      } else if (const auto start = starts_.find(key); start != starts_.end()) {
        grant.from = first_places[key] = start->second;
      } else if (!options_.follows && grant.from >= ends_.at(key)) {
        // Retention has taken all that we came for, so no delivery will lead to a commit.
        first_places[key] = grant.from;
      }
      if (options_.follows) {
        source_->watch(*share.log, last_id_);
      } else {
        grant.until = ends_.at(key);
      }
      change.granted.push_back(grant);
    }
    if (!options_.commits || commit_to_group(first_places)) note_reached(first_places);
  }

  JoinOptions options_;
  Reporter& reporter_;
  std::unique_ptr<Source> source_;
  GroupClient group_;
  DeletedTopics deleted_;
  Stage stage_ = Stage::joining;
  std::optional<GroupClient::Verdict> verdict_;  // not yet obeyed
  bool must_renew_ = false;                      // the offsets that the group had at launch

  GroupPlaces starts_;  // as --from stood at launch
  GroupPlaces ends_;
  std::set<PartitionKey> unfinished_;  // not known to be committed up to their ends
  std::set<std::string> topics_;
  std::set<PartitionKey> known_;
  std::set<PartitionKey> to_grant_;
  std::set<PartitionKey> dropped_;  // of deleted topics, and still assigned to us
  std::map<AssignmentId, AssignedPartition> shares_;
  std::set<AssignmentId> revoked_;  // and not yet released
  std::vector<AssignmentId> lost_;  // and not yet revoked
  AssignmentId last_id_ = 0;

  Clock::time_point next_poll_;
  Clock::time_point next_question_;
  Clock::time_point next_rescan_ = Clock::now() + rescan_interval;
};

}  // namespace

std::unique_ptr<Membership> join_cluster_group(const ClusterConfig& config,
                                               const std::string& group, JoinOptions options) {
  return std::make_unique<ClusterMember>(config, group, std::move(options));
}

}  // namespace bark
