#include "group/membership/directory_membership.hpp"

#include <algorithm>
#include <limits>

#include "group/membership/partition_claims.hpp"

namespace bark {
namespace {

constexpr Duration idle_round{250};
constexpr Duration topic_rescan{1000};
constexpr Duration missing_topic_rescan{100};
// A partition that is free for this long has a rightful owner who is stopped or busy.
constexpr Duration orphan_age{1000};
// A member that is short for this long announces itself again, and so gets its orphans back.
constexpr Duration longest_shortage{2000};
// Every member keeps checking on the others for this long after a change. From then on they take
// turns, so that the group as a whole checks once a round, however large it is.
constexpr Duration watchful_period{1000};
constexpr std::size_t members_token = std::numeric_limits<std::size_t>::max();

// The monotonic clock is the same for all processes.
bool is_our_turn(Clock::time_point now, std::size_t seniors, std::size_t members) {
  return static_cast<std::size_t>(now.time_since_epoch() / idle_round) % members == seniors;
}

class DirectoryMembership final : public Membership {
 public:
  DirectoryMembership(const Group& group, JoinOptions options)
      : group_(group),
        options_(std::move(options)),
        watch_(group.directory().reporter()),
        roster_(group.members_folder()),
        seats_(group, options_) {
    for (const std::string& topic : seats_.missing_topics()) {
      group.directory().reporter().note(
          format("waiting for topic {} to appear in {}", quote(topic), group.directory().path()));
    }
    if (options_.follows || !seats_.all_finished()) announce();
  }

  Rebalance rebalance() override {
    Rebalance change;
    const Clock::time_point now = Clock::now();
    if (options_.follows && now >= next_rescan_) look_for_partitions(now);
    recall_dropped(change);
    if (roster_.own_name().empty() || now < std::min(next_scan_, next_round_)) return change;
    if (now >= next_scan_) {
      if (must_scan(now)) scan_roster(now);
      plan_next_scan(now);
    }
    bool is_short = false;
    for (const Pool& pool : pools_) is_short = meet_quota(pool, change) || is_short;
    if (options_.follows && now >= last_orphan_search_ + idle_round) adopt_orphans(now, change);
    plan_next_round(now, is_short ? std::optional(short_since_.value_or(now)) : std::nullopt);
    return change;
  }

  void commit(std::span<const Progress> progress) override { seats_.commit(progress); }

  void release(AssignmentId id) override {
    if (options_.follows) watch_.remove(id);
    seats_.release(id);
    standings_[id].is_adopted = false;
    next_round_ = {};
  }

  // One who never joined can take no partition, so it must not come to wait for one.
  bool is_done() override {
    return !options_.follows && (roster_.own_name().empty() || seats_.all_finished());
  }
  void check_topics_exist() override { seats_.check_topics_exist(); }
  bool drop_deleted(const PartitionLog& log) override { return seats_.drop_deleted(log); }
  [[nodiscard]] bool can_be_reset() const override { return true; }

  Changes wait(Clock::time_point deadline, const Output* output) override {
    if (!roster_.own_name().empty()) deadline = std::min({deadline, next_scan_, next_round_});
    if (!options_.follows) {
      sleep_until(deadline, output);
      return {};
    }
    Changes changes = watch_.wait(std::min(deadline, next_rescan_), output);
    may_have_missed_events_ = may_have_missed_events_ || changes.unknown;
    if (std::erase(changes.tokens, members_token) == 0) return changes;
    if (watch_.is_polled(members_token)) {
      may_have_missed_events_ = true;
    } else {
      last_stir_ = Clock::now();
      next_scan_ = std::min(next_scan_, last_scan_ + shortest_scan_gap());
    }
    return changes;
  }

  void add_rechecks(Changes& changes) override {
    changes.unknown = changes.unknown || !options_.follows;
    watch_.add_rechecks(changes);
    std::erase(changes.tokens, members_token);  // the members take turns at that
  }

 private:
  struct Standing {
    std::size_t pool_members = 0;  // a hash
    bool is_adopted = false;       // held above the quota, since nobody else took it
    std::optional<Clock::time_point> free_since;
  };

  void announce() {
    if (seats_.wanted().empty()) return;
    const bool is_first = roster_.own_name().empty();
    roster_.announce(seats_.subscriptions());
    if (is_first && options_.follows) {
      watch_.add(group_.members_folder(), members_token, WatchFor::closes);
    }
    standings_.resize(seats_.wanted().size());
    pools_.clear();
    last_stir_ = Clock::now();
    next_scan_ = {};
  }

  void recall_dropped(Rebalance& change) {
    const std::vector<AssignmentId> dropped = seats_.take_dropped();
    for (const AssignmentId id : dropped) {
      if (seats_[id].state == ClaimState::revoked) change.revoked.push_back(id);
    }
    if (!dropped.empty() && !roster_.own_name().empty()) announce();
  }

  void look_for_partitions(Clock::time_point now) {
    if (seats_.add_new()) announce();
    const Duration usual = seats_.missing_topics().empty() ? topic_rescan : missing_topic_rescan;
    // One who is soon to give up must first see the partitions that were added meanwhile.
    next_rescan_ =
        now + std::clamp(options_.timeout.value_or(Duration::max()) / 4, Duration{10}, usual);
  }

  // A scan costs a few calls for each member, and every member makes it.
  [[nodiscard]] Duration shortest_scan_gap() const {
    return Duration(2 + std::ssize(roster_.members()) / 2);
  }

  // A member that finds a dead one removes its file, and inotify then tells all the others.
  [[nodiscard]] bool must_scan(Clock::time_point now) const {
    if (!options_.follows || may_have_missed_events_ || last_scan_ < last_stir_ + watchful_period) {
      return true;
    }
    const std::vector<Member>& members = roster_.members();
    const auto own = std::ranges::find(members, roster_.own_name(), &Member::name);
    return own == members.end() || is_our_turn(now, own - members.begin(), members.size());
  }

  void scan_roster(Clock::time_point now) {
    last_scan_ = now;
    may_have_missed_events_ = false;
    if (roster_.scan() || pools_.empty()) {
      last_stir_ = now;
      pools_ = divide_partitions(seats_.wanted(), roster_.members(), roster_.own_name());
      for (const Pool& pool : pools_) {
        const std::size_t members = std::hash<std::string>()(pool.members);
        for (const AssignmentId id : pool.partitions) {
          if (standings_[id].pool_members != members) standings_[id] = {members};
        }
      }
      short_since_.reset();
    }
  }

  void plan_next_scan(Clock::time_point now) {
    // A dead member's locks come free some time after its file is seen to close. One who does not
    // follow has no watch, and so is never told.
    const auto calm = std::chrono::ceil<Duration>(now - last_stir_) / 3;
    next_scan_ = now + std::max(shortest_scan_gap(),
                                options_.follows ? std::min(calm, idle_round) : idle_round / 5);
  }

  // Says whether we are still short.
  bool meet_quota(const Pool& pool, Rebalance& change) {
    // One who stops at the end takes any free partition, rather than sit idle.
    const std::size_t quota = std::max<std::size_t>(pool.quota, options_.follows ? 0 : 1);
    std::size_t held = 0;
    for (const bool adopted : {false, true}) {
      for (const AssignmentId id : pool.partitions) {
        if (seats_[id].state != ClaimState::held || standings_[id].is_adopted != adopted) continue;
        if (held < quota) {
          ++held;
          standings_[id].is_adopted = false;
        } else if (!adopted) {
          seats_.recall(id);
          change.revoked.push_back(id);
        }
      }
    }
    bool was_refused = false;
    for (const AssignmentId id : pool.partitions) {
      if (held == quota) return false;
      if (seats_[id].state != ClaimState::away) continue;
      held += take(id, change) ? 1 : 0;
      was_refused = was_refused || seats_[id].state == ClaimState::away;
    }
    return was_refused && held < quota;
  }

  bool take(AssignmentId id, Rebalance& change) {
    standings_[id].free_since.reset();
    const std::optional<Assignment> grant = seats_.take(id);
    if (!grant) return false;
    const PartitionClaim& seat = seats_[id];
    if (options_.follows) watch_.add(seat.offsets->topic().place(seat.id).folder, id);
    change.granted.push_back(*grant);
    return true;
  }

  void adopt_orphans(Clock::time_point now, Rebalance& change) {
    const bool is_watchful = last_orphan_search_ < last_stir_ + watchful_period;
    last_orphan_search_ = now;
    for (const Pool& pool : pools_) {
      const bool checks_all = is_watchful || is_our_turn(now, pool.seniors, pool.sharers);
      for (const AssignmentId id : pool.partitions) {
        if (checks_all || standings_[id].free_since) adopt_if_orphaned(id, now, change);
      }
    }
  }

  void adopt_if_orphaned(AssignmentId id, Clock::time_point now, Rebalance& change) {
    const PartitionClaim& seat = seats_[id];
    Standing& standing = standings_[id];
    if (seat.state != ClaimState::away || seat.offsets->is_owned_by_another(seat.id)) {
      standing.free_since.reset();
    } else if (!standing.free_since) {
      standing.free_since = now;
    } else if (now - *standing.free_since >= orphan_age) {
      standing.is_adopted = take(id, change);
    }
  }

  // Nothing tells of a partition that is given up, so one who is short keeps trying.
  void plan_next_round(Clock::time_point now, std::optional<Clock::time_point> short_since) {
    short_since_ = short_since;
    next_round_ = Clock::time_point::max();
    if (!short_since) return;
    const auto waited = std::chrono::ceil<Duration>(now - *short_since);
    next_round_ =
        now + Duration(5 + std::ssize(standings_) / 64) + std::min(waited / 8, idle_round);
    if (!options_.follows || now - std::max(*short_since, last_plea_) < longest_shortage) return;
    last_plea_ = now;
    roster_.announce(seats_.subscriptions());
    next_scan_ = {};
  }

  Group group_;
  JoinOptions options_;
  // In this order, our partitions are free by the time that the others see us leave.
  Watch watch_;
  Roster roster_;
  PartitionClaims seats_;
  std::vector<Standing> standings_;  // one for each seat
  std::vector<Pool> pools_;
  Clock::time_point last_stir_ = Clock::now();  // in the members' folder
  Clock::time_point last_scan_;
  Clock::time_point last_plea_;
  Clock::time_point next_scan_;
  Clock::time_point next_round_;
  Clock::time_point next_rescan_;
  Clock::time_point last_orphan_search_;
  bool may_have_missed_events_ = false;
  std::optional<Clock::time_point> short_since_;
};

}  // namespace

std::unique_ptr<Membership> join_group(const Group& group, JoinOptions options) {
  return std::make_unique<DirectoryMembership>(group, std::move(options));
}

}  // namespace bark
