#include "jobs/consume/consume.hpp"

#include <algorithm>
#include <limits>

#include "base/units.hpp"
#include "jobs/read/follow_pace.hpp"
#include "process/signals.hpp"
#include "stream/deleted_topics.hpp"
#include "stream/directory_source.hpp"

namespace bark {
namespace {

// A commit is a sync, so a stream of records shares one. A crash repeats about this much.
constexpr Duration commit_interval{100};
constexpr Duration refresh_interval{1000};
constexpr Duration silence_interval{50};

class Consuming {
 public:
  Consuming(Membership& membership, const ReadOptions& options, Delivery& delivery,
            Reporter& reporter)
      : membership_(membership),
        options_(options),
        delivery_(delivery),
        reporter_(reporter),
        rules_{.filter = Filter(options.filter),
               .skip_missing = options.gaps == Gaps::skip ? &reporter : nullptr,
               .on_silence = [this] { on_silence(); },
               .check = options.filter_check.get(),
               .on_deleted =
                   [this](const PartitionLog& log) { return membership_.drop_deleted(log); }},
        shares_(membership),
        left_(options.limit.value_or(std::numeric_limits<std::int64_t>::max())) {}
  Consuming(const Consuming&) = delete;
  Consuming& operator=(const Consuming&) = delete;
  ~Consuming() { delivery_.end_pass(); }

  void run() {
    std::optional<Error> failure;
    const auto attempt = [&](const auto& work) {
      try {
        work();
      } catch (const Error& error) {
        // A reader that leaves, or a signal, must not hide a commit that failed.
        const bool yields = !failure || failure->kind() == ErrorKind::output_closed ||
                            failure->kind() == ErrorKind::interrupted;
        if (yields) failure = error;
      }
    };
    attempt([&] { loop(); });
    attempt([&] { delivery_.finish(); });
    attempt([&] { shares_.commit(); });
    if (rules_.check != nullptr) rules_.check->report();
    if (failure) throw Error(*failure);
  }

 private:
  void loop() {
    Clock::time_point last_record = Clock::now();
    while (left_ > 0 && !stop_requested()) {
      take_up(membership_.rebalance());
      const Clock::time_point started = Clock::now();
      const Delivery::Step step = delivery_.step(shares_, left_);
      left_ -= step.records;
      if (left_ == 0) return;
      if (step.records > 0) last_record = Clock::now();
      const bool released = release_settled();
      if (shares_.all().empty() && membership_.is_done()) return;

      const bool is_idle = !released && std::ranges::none_of(shares_.all(), [](const auto& entry) {
        return entry.second.has_backlog() || entry.second.may_have_grown;
      });
      const Clock::time_point give_up =
          options_.timeout && is_idle ? last_record + *options_.timeout : Clock::time_point::max();
      if (started >= give_up && refreshed_ >= give_up) return time_out();
      if (is_idle && rules_.check != nullptr) rules_.check->report_so_far();
      if (is_idle) pace_.nap_if_busy(options_.output);
      const bool woken = wait(released ? started : std::min(step.resume, commit_if_due()), give_up);
      if (woken && is_idle) pace_.note_wake();
    }
  }

  void take_up(const Rebalance& change) {
    if (change.granted.empty() && change.revoked.empty()) return;
    delivery_.end_pass();
    for (const Assignment& grant : change.granted) {
      shares_.all().try_emplace(grant.id, grant, rules_, start_of(grant));
    }
    for (const AssignmentId id : change.revoked) shares_.all().at(id).is_revoked = true;
  }

  [[nodiscard]] Offset start_of(const Assignment& grant) const {
    const PartitionLog& log = *grant.log;
    const OffsetRange bounds = log.bounds();
    if (grant.from > bounds.end || (grant.from < bounds.begin && options_.gaps == Gaps::fail)) {
      throw misplaced_offset_error(log, grant.from, membership_.can_be_reset());
    }
    if (grant.from < bounds.begin) {
      reporter_.warn(log.skipped_gap_warning({grant.from, bounds.begin}));
      return bounds.begin;
    }
    if (grant.resumes && grant.from > Offset{0} && grant.from <= log.dropped_tombstone()) {
      reporter_.warn(log.missed_delete_warning(grant.from));
    }
    return grant.from;
  }

  bool release_settled() {
    std::vector<AssignmentId> settled;
    for (const auto& [id, share] : shares_.all()) {
      const bool is_at_end = share.given >= share.until || share.reader.is_deleted();
      const bool is_over = share.is_revoked || (is_at_end && !delivery_.is_mid_pass());
      if (is_over && share.delivered == share.given) settled.push_back(id);
    }
    if (settled.empty()) return false;
    shares_.commit();
    for (const AssignmentId id : settled) {
      delivery_.on_release(id);
      shares_.all().erase(id);
      membership_.release(id);
    }
    return true;
  }

  // Gives the time at which a commit will be due.
  Clock::time_point commit_if_due() {
    const bool owes = std::ranges::any_of(shares_.all(), [](const auto& entry) {
      return entry.second.delivered > entry.second.committed;
    });
    if (owes && Clock::now() < next_commit_) return next_commit_;
    if (owes) {
      shares_.commit();
      next_commit_ = Clock::now() + commit_interval;
    }
    return Clock::time_point::max();
  }

  // Says whether a log was seen to change. Before giving up, all are looked at.
  bool wait(Clock::time_point deadline, Clock::time_point give_up) {
    const Clock::time_point next_refresh = std::min(refreshed_ + refresh_interval, give_up);
    Changes changes = membership_.wait(std::min(deadline, next_refresh), options_.output);
    const Clock::time_point now = Clock::now();
    const auto stir = [](AssignedPartition& share) {
      share.may_have_grown = !share.is_revoked && share.reader.end() < share.until;
    };
    const bool woken = !changes.tokens.empty();
    if (now >= next_refresh) {
      refreshed_ = now;
      membership_.add_rechecks(changes);
    }
    if (changes.unknown || now >= give_up) {
      refreshed_ = now;
      for (auto& [id, share] : shares_.all()) stir(share);
    }
    for (const AssignmentId id : changes.tokens) {
      if (const auto found = shares_.all().find(id); found != shares_.all().end()) {
        stir(found->second);
      }
    }
    return woken;
  }

  void on_silence() {
    const Clock::time_point now = Clock::now();
    if (now < next_glance_) return;
    next_glance_ = now + silence_interval;
    delivery_.flush();
    sleep_until(now, options_.output);
    throw_if_stopped();
  }

  void time_out() {
    if (options_.limit) {
      fail(ErrorKind::timed_out, "timed out after {} of {}", *options_.limit - left_,
           format_count(*options_.limit, "record"));
    }
    membership_.check_topics_exist();
  }

  Membership& membership_;
  const ReadOptions& options_;
  Delivery& delivery_;
  Reporter& reporter_;
  ReadRules rules_;
  AssignedPartitions shares_;
  FollowPace pace_;
  std::int64_t left_;
  Clock::time_point refreshed_ = Clock::now();
  Clock::time_point next_commit_ = refreshed_ + commit_interval;
  Clock::time_point next_glance_ = refreshed_ + silence_interval;
};

// The options narrowed to one topic, which they read from where the group would.
ReadOptions options_for_unread(const Group& group, const Topic& topic, Source& source,
                               ReadOptions options, const JoinOptions& join) {
  std::vector<GroupPosition> positions = group.positions(topic);
  positions.resize(topic.partitions());
  options.selection.topics = {topic.name()};
  const std::vector<bool> placed = options.from ? group.partitions_started_by(*options.from, topic)
                                                : std::vector<bool>(topic.partitions());
  Position::ByPartition starts;
  for (const auto& [name, id] : options.selection.partitions_in(source, IfMissing::fail)) {
    if (id >= topic.partitions()) continue;  // added just now, so all of it is unread
    std::optional<Offset> start = positions[id].committed;
    if (!start && options.from && placed[id]) {
      start = options.from->resolve(*source.open(name, id), options.filter.tombstones);
    } else {
      join.report_ignored_from(name, id);
    }
    if (start) starts[id] = *start;
  }
  options.from = starts.empty() ? std::nullopt : std::optional(Position(starts));
  return options;
}

}  // namespace

void consume(Membership& membership, const ReadOptions& options, Delivery& delivery,
             Reporter& reporter) {
  Consuming(membership, options, delivery, reporter).run();
}

JoinOptions join_options_of(const ReadOptions& options) {
  return {.selection = options.selection,
          .from = options.from,
          .tombstones = options.filter.tombstones,
          .skip_missing = options.gaps == Gaps::skip,
          .follows = options.at_end == AtEnd::follow,
          .timeout = options.timeout};
}

std::int64_t count_unread(const Group& group, const ReadOptions& options, const JoinOptions& join) {
  Reporter& reporter = group.directory().reporter();
  const auto source = open_directory_source(group.directory(), ReadLevel::durable);
  DeletedTopics deleted(options.selection, reporter);
  std::int64_t count = 0;
  for (const std::string& name : options.selection.topics_in(*source, IfMissing::fail)) {
    std::optional<Topic> topic;
    try {
      topic = Topic::open(group.directory(), name);
      ReadOptions of_topic = options_for_unread(group, *topic, *source, options, join);
      if (options.limit) of_topic.limit = *options.limit - count;
      count += count_part_of_job(*source, of_topic, reporter);
    } catch (const Error& error) {
      const bool is_deleted =
          topic ? !topic->place(0).topic_exists() : error.kind() == ErrorKind::not_found;
      if (!is_deleted || !deleted.excuse(name)) throw;
    }
  }
  if (options.filter_check) options.filter_check->report();
  return count;
}

}  // namespace bark
