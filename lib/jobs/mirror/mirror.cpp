#include "jobs/mirror/mirror.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <map>

#include "base/units.hpp"
#include "fs/folder.hpp"
#include "jobs/mirror/target.hpp"
#include "jobs/read/follow_pace.hpp"
#include "kafka/cluster.hpp"
#include "kafka/cluster_source.hpp"
#include "process/signals.hpp"
#include "stream/directory_source.hpp"

namespace bark {
namespace {

// The id of the cluster that a broker's directory belongs to, or "".
std::string cluster_id_in(const Path& directory) {
  constexpr std::string_view key = "cluster.id=";
  const std::string text = read_file(directory / "meta.properties").value_or("");
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with(key)) return std::string(line.substr(key.size()));
  }
  return "";
}

class Mirroring {
 public:
  Mirroring(const MirrorEndpoint& source, const MirrorEndpoint& target,
            const MirrorOptions& options, Reporter& reporter)
      : directory_(std::get_if<LogDirectory>(&source)),
        target_(target),
        options_(options),
        reporter_(reporter) {
    if (directory_ != nullptr) {
      source_ = open_directory_source(*directory_, ReadLevel::durable);
      if (directory_->kind() == DirectoryKind::foreign) id_ = cluster_id_in(directory_->path());
    } else {
      source_ = open_cluster_source(std::get<ClusterConfig>(source));
      id_ = Cluster(std::get<ClusterConfig>(source)).id();
    }
  }

  std::int64_t run() {
    try {
      add_lanes(IfMissing::fail);
      copy_history();
      if (options_.at_end == AtEnd::follow) follow();
    } catch (const Error&) {
      save_what_was_copied();
      tell_of_failure();
      throw;
    }
    for (auto& entry : topics_) attempt(entry.second, [&] { finish(entry.second); });
    if (failure_) throw Error(*failure_);
    return copied_;
  }

 private:
  static constexpr Duration settle_interval{1000};
  static constexpr Duration look_interval{1000};

  struct MirroredTopic {
    MirrorOrigin origin;
    std::unique_ptr<MirrorTarget> target;  // opened when its turn comes
    std::map<PartitionId, std::size_t> lanes;
    std::optional<ErrorKind> fault;  // for which it was given up
    bool may_have_changed = false;   // its settings, schemas or partitions, since the last look
  };

  // What is wrong with one topic must not keep the others from being copied. A failure of the disk
  // or the cluster would meet them all, and ends the run.
  template <class Work>
  void attempt(MirroredTopic& topic, Work work) {
    try {
      work();
    } catch (const Error& error) {
      constexpr std::array of_one_topic{ErrorKind::conflict, ErrorKind::damaged,
                                        ErrorKind::bad_input, ErrorKind::not_found};
      if (std::ranges::count(of_one_topic, error.kind()) == 0 &&
          error.code() != ErrorCode::topic_refused)
        throw;
      topic.fault = error.kind();
      if (failure_) return reporter_.warn(error.message());
      failure_ = error;
    }
  }

  // For when the first failure is not about to be thrown.
  void tell_of_failure() {
    if (failure_ && !std::exchange(told_of_failure_, true)) reporter_.warn(failure_->message());
  }

  // For the partitions that have none yet. A first look fixes the ends of a run without -f.
  void add_lanes(IfMissing if_missing) {
    const std::vector<PartitionName> names =
        Selection{options_.topics}.partitions_in(*source_, if_missing);
    const bool at_launch = if_missing == IfMissing::fail;
    const Position* from = at_launch && options_.from ? &*options_.from : nullptr;
    if (from != nullptr) from->check_against(names, names);
    for (const PartitionName& name : names) {
      MirroredTopic& topic = topics_[name.topic];
      if (topic.fault || topic.lanes.contains(name.id)) continue;
      attempt(topic, [&] { add_lane(topic, name, from); });
    }
  }

  void add_lane(MirroredTopic& topic, const PartitionName& name, const Position* from) {
    if (topic.lanes.empty()) topic.origin = origin_of(name.topic);
    topic.origin.partitions = std::max(topic.origin.partitions, name.id + 1);
    lanes_.push_back({source_->open(name.topic, name.id), from, options_.gaps, &reporter_});
    topic.lanes.emplace(name.id, lanes_.size() - 1);
    if (options_.at_end == AtEnd::follow) source_->watch(*lanes_.back().log, lanes_.size() - 1);
  }

  [[nodiscard]] MirrorOrigin origin_of(const std::string& name) const {
    if (directory_ == nullptr) return {name, source_->name(), id_};
    MirrorOrigin origin{name, directory_->path().absolute().native(), id_};
    if (directory_->kind() == DirectoryKind::ours) {
      origin.topic = Topic::open(*directory_, name);
      origin.id = origin.topic->id();
    }
    origin.is_whole = origin.topic.has_value();
    return origin;
  }

  MirrorTarget& target_of(MirroredTopic& topic) {
    if (topic.target) return *topic.target;
    std::vector<const MirroredPartition*> lanes;
    for (const auto& [id, index] : topic.lanes) lanes.push_back(&lanes_[index]);
    const auto* directory = std::get_if<LogDirectory>(&target_);
    topic.target = directory != nullptr
                       ? open_directory_target(*directory, topic.origin, lanes)
                       : open_cluster_target(std::get<ClusterConfig>(target_), topic.origin, lanes);
    return *topic.target;
  }

  void copy_history() {
    for (const MirroredPartition& lane : lanes_) total_ += size_of(lane.log->bounds());
    for (auto& [name, topic] : topics_) {
      if (topic.fault) continue;
      if (const auto absent = topic.origin.partitions - std::ssize(topic.lanes); absent > 0) {
        reporter_.warn(format("{} lacks at least {} of {}; mirror the other brokers too",
                              source_->name(), format_count(absent, "partition"), quote(name)));
      }
      copy_history_of(topic);
    }
    reporter_.progress("mirroring", 1, 1);
    total_ = 0;
  }

  void copy_history_of(MirroredTopic& topic) {
    for (const auto& [id, index] : topic.lanes) {
      // Damage is of one partition, and a rescue wants the others.
      if (stop_requested() || topic.fault.value_or(ErrorKind::damaged) != ErrorKind::damaged) break;
      const MirroredPartition& lane = lanes_[index];
      const std::int64_t size = size_of(lane.log->bounds());
      attempt(topic, [&] { copy(lane); });
      done_ += size;
    }
    if (options_.at_end == AtEnd::stop) attempt(topic, [&] { finish(topic); });
  }

  static std::int64_t size_of(OffsetRange range) { return range.end - range.begin; }

  void copy(const MirroredPartition& lane) {
    MirrorTarget& target = target_of(topics_.at(lane.log->topic()));
    const MirrorTick tick = [&](Offset reached, std::int64_t records) {
      copied_ += records;
      const std::int64_t done = done_ + (reached - lane.log->bounds().begin);
      if (done < total_) reporter_.progress("mirroring", done, total_);
      if (Clock::now() >= next_settle_) {
        target.settle();  // a failure of this topic must end this call
        settle();
      }
      return !stop_requested();
    };
    for (;;) {
      const Offset start = lane.log->bounds().begin;
      try {
        return target.copy(lane, tick);
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::not_found) throw;
        // If retention has overtaken us, the target judges the gap.
        refresh_source([&] { lane.log->refresh(); });
        if (lane.log->bounds().begin == start) throw;
      }
    }
  }

  template <class Refresh>
  void refresh_source(Refresh refresh) {
    try {
      refresh();
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::not_found) throw;
      throw Error(ErrorKind::conflict, "the mirror has lost its source: " + error.message());
    }
  }

  void follow() {
    FollowPace pace;
    Clock::time_point next_look = Clock::now() + look_interval;
    while (!stop_requested() && !has_given_up_all()) {
      tell_of_failure();
      settle();
      pace.nap_if_busy(nullptr);
      Changes changes = source_->wait(next_look, nullptr);
      if (!changes.tokens.empty()) pace.note_wake();
      if (Clock::now() >= next_look) {
        look_around(changes);
        next_look = Clock::now() + look_interval;
      }
      const std::size_t count = changes.unknown ? lanes_.size() : changes.tokens.size();
      for (std::size_t at = 0; at < count && !stop_requested(); ++at) {
        const MirroredPartition& lane = lanes_[changes.unknown ? at : changes.tokens[at]];
        MirroredTopic& topic = topics_.at(lane.log->topic());
        if (topic.fault) continue;
        topic.may_have_changed = true;
        attempt(topic, [&] {
          refresh_source([&] { lane.log->refresh(); });
          copy(lane);
        });
      }
    }
  }

  [[nodiscard]] bool has_given_up_all() const {
    return failure_ && std::ranges::all_of(topics_, [](const auto& entry) {
             return entry.second.fault.has_value();
           });
  }

  // Adds new lanes to `changes`, and those that are due for a check. An idle topic costs no system
  // call until its turn comes.
  void look_around(Changes& changes) {
    const std::size_t known = lanes_.size();
    if (Selection{options_.topics}.may_have_changed(*source_)) add_lanes(IfMissing::ignore);
    for (std::size_t index = known; index < lanes_.size(); ++index) changes.tokens.push_back(index);
    source_->add_rechecks(changes);
    for (const std::size_t index : changes.tokens) {
      topics_.at(lanes_[index].log->topic()).may_have_changed = true;
    }
    for (auto& entry : topics_) {
      MirroredTopic& topic = entry.second;
      if (!std::exchange(topic.may_have_changed, false) && !changes.unknown) continue;
      attempt(topic, [&] {
        if (topic.fault) return finish(topic);
        MirrorOrigin& origin = topic.origin;
        if (origin.topic) refresh_source([&] { origin.topic->refresh(); });
        target_of(topic).keep_up_with(origin);
      });
    }
  }

  void settle() {
    for (auto& entry : topics_) {
      MirroredTopic& topic = entry.second;
      if (topic.target && !topic.fault) attempt(topic, [&] { topic.target->settle(); });
    }
    next_settle_ = Clock::now() + settle_interval;
  }

  static void finish(MirroredTopic& topic) {
    if (const std::unique_ptr<MirrorTarget> target = std::move(topic.target)) target->finish();
  }

  void save_what_was_copied() {
    for (auto& [name, topic] : topics_) {
      try {
        finish(topic);
      } catch (const Error&) {
        continue;  // the first failure is the one to report, and a later run does this part again
      }
    }
  }

  const LogDirectory* directory_;  // of the source, or null
  const MirrorEndpoint& target_;
  const MirrorOptions& options_;
  Reporter& reporter_;
  std::unique_ptr<Source> source_;
  std::string id_;
  std::deque<MirroredPartition> lanes_;
  std::map<std::string, MirroredTopic> topics_;
  Clock::time_point next_settle_ = Clock::now() + settle_interval;
  std::optional<Error> failure_;  // the first, of a topic
  bool told_of_failure_ = false;
  std::int64_t copied_ = 0;
  std::int64_t done_ = 0;  // of the total_ offsets that were there at launch
  std::int64_t total_ = 0;
};

}  // namespace

std::int64_t mirror(const MirrorEndpoint& source, const MirrorEndpoint& target,
                    const MirrorOptions& options, Reporter& reporter) {
  return Mirroring(source, target, options, reporter).run();
}

}  // namespace bark
