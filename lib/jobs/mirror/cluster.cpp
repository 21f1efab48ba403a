#include "kafka/cluster.hpp"

#include <map>

#include "base/units.hpp"
#include "codec/crc32c.hpp"
#include "group/offsets/group_offsets.hpp"
#include "jobs/mirror/target.hpp"
#include "kafka/cluster_sink.hpp"
#include "topic/name.hpp"

namespace bark {
namespace {

// Only those that the user has set, and that mean the same there. LogAppendTime would replace the
// timestamps that are being copied.
Cluster::TopicSettings settings_for_cluster(const MirrorOrigin& origin) {
  if (!origin.topic) return {};
  Cluster::TopicSettings settings;
  const Settings::Values& values = origin.topic->settings().values();
  for (const char* name : {"cleanup.policy", "retention.ms", "retention.bytes", "max.message.bytes",
                           "delete.retention.ms", "min.compaction.lag.ms"}) {
    if (const auto found = values.find(name); found != values.end()) settings.insert(*found);
  }
  return settings;
}

// By the cluster's id, so that it does not matter through which brokers we reach it.
std::string group_name_for(Cluster& cluster) {
  std::string name = "mirror-to-" + cluster.id();
  if (!name.ends_with("-to-") && is_valid_name(name)) return name;
  return format("mirror-to-{:08x}", crc32c(cluster.config().brokers()));
}

class ClusterTarget final : public MirrorTarget {
 public:
  ClusterTarget(const ClusterConfig& config, const MirrorOrigin& origin, MirroredPartitions lanes)
      : cluster_(config), name_(origin.name), reporter_(config.reporter()) {
    if (cluster_.partitions(name_).count == 0) check_first_offsets(lanes);
    if (origin.topic) {
      place_.emplace(Group(origin.topic->directory(), group_name_for(cluster_)), *origin.topic);
      sink_options_.codec = origin.topic->settings().codec();
      if (sink_options_.codec == Codec::none) sink_options_.codec.reset();  // leave it to -X
    }
    claim(origin.partitions);
    find_or_create(origin);
    start_new_partitions(origin, lanes);
    read_settings(origin);
    sink_ = open_cluster_sink(config, name_, sink_options_);
  }

  void keep_up_with(const MirrorOrigin& origin) override {
    if (place_) place_->refresh();
    if (origin.partitions <= claimed_) return;
    claim(origin.partitions);
    settle();
    cluster_.grow_topic(name_, origin.partitions);
    sink_ = open_cluster_sink(cluster_.config(), name_, sink_options_);
  }

  void copy(const MirroredPartition& lane, const MirrorTick& tick) override {
    PartitionLog& log = *lane.log;
    const Offset from = resume(lane);
    sent_[log.id()] = from;
    const Offset end = log.bounds().end;
    if (from >= end) return;
    log.warn_of_lost({from, end});
    const std::unique_ptr<RecordCursor> cursor = log.open(from);
    for (bool wanted = true; wanted && cursor->position() < end;) {
      const Records records = cursor->next(end);
      check_retention(log, records);
      failed_ = true;
      const std::optional<Refusal> refusal = sink_->add(records);
      failed_ = false;
      sent_[log.id()] = refusal ? records[refusal->index].offset : cursor->position();
      if (refusal) {
        fail(ErrorKind::bad_input, "cannot mirror offset {} of {}: {}", sent_[log.id()],
             log.describe(), refusal->reason);
      }
      wanted = tick(cursor->position(), std::ssize(records));
    }
  }

  void settle() override {
    // After a failure, some of what was sent is not there, so the place stays where it was.
    if (failed_ || sent_ == settled_) return;
    failed_ = true;
    sink_->sync();
    failed_ = false;
    PartitionOffsets moved = sent_;
    std::erase_if(moved, [&](const auto& entry) {
      const auto known = settled_.find(entry.first);
      return known != settled_.end() && known->second == entry.second;
    });
    if (place_) place_->commit(moved);
    settled_ = sent_;
  }

  void finish() override {
    try {
      settle();
    } catch (const Error&) {
      tell_where_to_go_on();
      throw;
    }
    tell_where_to_go_on();
  }

 private:
  // Two mirrors at once would send everything twice.
  void claim(PartitionId partitions) {
    for (; claimed_ < partitions; ++claimed_) {
      if (!place_ || place_->try_own(claimed_)) continue;
      fail(ErrorKind::busy, "cannot mirror {} to {}: another process is doing so, as group {}",
           quote(name_), cluster_.config().name(), quote(place_->group().name()));
    }
  }

  [[nodiscard]] PartitionOffsets committed_offsets(PartitionId partitions) const {
    PartitionOffsets offsets;
    for (PartitionId id = 0; place_ && id < partitions; ++id) {
      if (const std::optional<Offset> offset = place_->committed(id)) offsets[id] = *offset;
    }
    return offsets;
  }

  void find_or_create(const MirrorOrigin& origin) {
    constexpr Offset no_offset{-1};
    PartitionOffsets places = committed_offsets(origin.partitions);
    PartitionId count = cluster_.partitions(name_).count;
    if (count == 0) {
      // The places are in a topic that was deleted. They go first, lest a crash leave them to be
      // taken for the new one's.
      for (auto& [id, offset] : places) offset = no_offset;
      if (place_) place_->commit(places, Move::anywhere);
      is_new_ = true;
      count = cluster_.create_topic(name_, origin.partitions, settings_for_cluster(origin));
    } else if (count < origin.partitions && !places.empty()) {
      count = cluster_.grow_topic(name_, origin.partitions);
    }
    if (count < origin.partitions) {
      fail(ErrorKind::conflict,
           "cannot mirror {}: it has {} partitions, and only {} on {}; add some there",
           quote(name_), origin.partitions, count, cluster_.config().name());
    }
    if (count > origin.partitions && origin.topic) {
      warn("has {} partitions in place of {}, so new records will not join older ones of their key",
           count, origin.partitions);
    }
  }

  // One commit holds all starts. So if the group has offsets, a partition without one was added
  // to the source later.
  void start_new_partitions(const MirrorOrigin& origin, MirroredPartitions lanes) {
    const PartitionOffsets committed = committed_offsets(origin.partitions);
    for (const MirroredPartition* lane : lanes) {
      const PartitionId id = lane->log->id();
      if (committed.contains(id)) continue;
      sent_[id] = committed.empty() ? lane->first_offset() : lane->first_offset_if_added();
    }
    if (place_) place_->commit(sent_);
    settled_ = sent_;
  }

  void read_settings(const MirrorOrigin& origin) {
    Cluster::TopicSettings settings = cluster_.topic_settings(name_);
    if (settings["message.timestamp.type"] == "LogAppendTime") {
      warn("has message.timestamp.type={}, so the broker replaces all timestamps", "LogAppendTime");
    }
    if (origin.topic && origin.topic->schema_version() > 0 && is_new_) {
      warn("will not hold other writers to version {} of its schema",
           origin.topic->schema_version());
    }
    if (settings["cleanup.policy"] == "compact") return;
    retention_ms_ = to_integer(settings["retention.ms"]).value_or(-1);
    retention_bytes_ = to_integer(settings["retention.bytes"]).value_or(-1);
  }

  [[nodiscard]] Offset resume(const MirroredPartition& lane) {
    const PartitionLog& log = *lane.log;
    if (sent_.contains(log.id())) return lane.offset_after(sent_[log.id()]);
    const std::optional<Offset> committed = place_ ? place_->committed(log.id()) : std::nullopt;
    if (!committed) return lane.first_offset();
    if (*committed > Offset{0} && *committed <= log.dropped_tombstone()) {
      reporter_.warn(log.missed_delete_warning(*committed));
    }
    return lane.offset_after(*committed);
  }

  void check_retention(const PartitionLog& log, Records records) {
    if (retention_ms_ < 0 && retention_bytes_ < 0) return;
    const Timestamp now = wall_time();
    std::int64_t& bytes = bytes_sent_[log.id()];
    for (const Record& record : records) {
      bytes += static_cast<std::int64_t>(record.size());
      if (retention_ms_ < 0 || record.timestamp.value < 0) continue;
      if (now - record.timestamp <= retention_ms_) continue;
      warn("keeps records for {}, and will soon delete those from {}; raise its retention.ms",
           format_duration(Duration(std::exchange(retention_ms_, -1))),
           format_time(record.timestamp));
    }
    if (retention_bytes_ < 0 || bytes <= retention_bytes_) return;
    warn("keeps {} of a partition, which is less than is being copied; raise its retention.bytes",
         format_size(std::exchange(retention_bytes_, -1)));
  }

  void tell_where_to_go_on() {
    if (place_ || settled_.empty()) return;
    std::string offsets;
    for (const auto& [id, offset] : settled_) {
      offsets += format("{}{}={}", offsets.empty() ? "" : ",", id, offset);
    }
    reporter_.note("a broker's directory cannot keep a mirror's place" +
                   hint(Hint::mirror_position_not_kept, quote(name_), offsets));
  }

  template <class... Values>
  void warn(Pattern<Values...> pattern, const Values&... values) {
    reporter_.warn(
        format("{} on {} {}", quote(name_), cluster_.config().name(), format(pattern, values...)));
  }

  Cluster cluster_;
  std::string name_;
  Reporter& reporter_;
  std::optional<GroupOffsets> place_;  // a broker's directory cannot hold one
  PartitionId claimed_ = 0;
  bool is_new_ = false;
  SinkOptions sink_options_{.create_partitions = std::nullopt, .batch_bytes = cluster_batch_bytes};
  std::unique_ptr<Sink> sink_;
  bool failed_ = false;
  PartitionOffsets sent_;
  PartitionOffsets settled_;
  std::int64_t retention_ms_ = -1;  // each until its one warning
  std::int64_t retention_bytes_ = -1;
  std::map<PartitionId, std::int64_t> bytes_sent_;
};

}  // namespace

std::unique_ptr<MirrorTarget> open_cluster_target(const ClusterConfig& config,
                                                  const MirrorOrigin& origin,
                                                  MirroredPartitions lanes) {
  return std::make_unique<ClusterTarget>(config, origin, lanes);
}

}  // namespace bark
