#include <algorithm>
#include <map>

#include "append/topic_appenders.hpp"
#include "base/units.hpp"
#include "jobs/mirror/batches.hpp"
#include "jobs/mirror/checkpoint.hpp"
#include "jobs/mirror/checks.hpp"
#include "maintain/maintenance.hpp"
#include "record/record_decoder.hpp"
#include "schema/schema.hpp"
#include "topic/lifecycle.hpp"

namespace bark {
namespace {

constexpr std::string_view source_setting = "mirror.source";

// A standby should behave like its source once promoted, but must not share its archive.
Settings settings_for_copy(const MirrorOrigin& origin) {
  Settings::Values values = origin.topic ? origin.topic->settings().values() : Settings::Values{};
  for (const char* name : {"archive.dir", "local.retention.ms", "local.retention.bytes"}) {
    values.erase(name);
  }
  values[std::string(source_setting)] =
      printable(origin.place) + (origin.id.empty() ? "" : "#" + printable(origin.id));
  return Settings(std::move(values));
}

// A mirror writes the id into the setting. A user who turns a topic into a copy writes the place.
bool names_source_by_id(const Topic& copy, const MirrorOrigin& origin) {
  return !origin.id.empty() &&
         copy.settings().get(source_setting).ends_with("#" + printable(origin.id));
}

void check_is_copy_of(const Topic& copy, const MirrorOrigin& origin) {
  const std::string_view recorded = copy.settings().get(source_setting);
  const std::string place = printable(origin.place);
  if (recorded == place || names_source_by_id(copy, origin)) return;
  const std::string head =
      format("cannot mirror {} to {}", quote(copy.name()), copy.directory().path());
  if (recorded.empty()) {
    fail(ErrorKind::conflict,
         "{}: the topic there was promoted, or never was a mirror; choose another directory, or "
         "set its mirror.source to {}",
         head, quote(place));
  }
  if (recorded.starts_with(place + "#")) {
    fail(ErrorKind::conflict, "{}: the source was deleted and made again; start a new copy", head);
  }
  fail(ErrorKind::conflict, "{}: the topic there is a mirror of {}; choose another directory", head,
       quote(recorded));
}

Topic open_copy(const LogDirectory& directory, const MirrorOrigin& origin,
                MirroredPartitions lanes) {
  directory.check_writable();
  if (origin.partitions > max_partitions) {
    throw Error(ErrorCode::topic_refused,
                format("cannot mirror {}: it has {} partitions, and a directory takes {}",
                       quote(origin.name), origin.partitions, max_partitions));
  }
  std::optional<Topic> copy = Topic::find(directory, origin.name);
  if (!copy) {
    check_first_offsets(lanes);
    copy = create_topic(directory, origin.name, {origin.partitions, settings_for_copy(origin)},
                        IfExists::open);
  }
  if (copy->id() == origin.id) {
    fail(ErrorKind::usage, "cannot mirror {} onto itself, or onto a file copy of itself, in {}",
         quote(origin.name), directory.path());
  }
  check_is_copy_of(*copy, origin);
  copy->prepare_to_write();
  return std::move(*copy);
}

class DirectoryTarget final : public MirrorTarget {
 public:
  DirectoryTarget(const LogDirectory& directory, const MirrorOrigin& origin,
                  MirroredPartitions lanes)
      : origin_(origin), copy_(open_copy(directory, origin, lanes)), appenders_(copy_) {
    const PartitionId known = copy_.partitions();
    const bool has_grown = origin.is_whole && known < origin.partitions && was_started();
    DirectoryTarget::keep_up_with(origin);
    // A later run could not tell that these partitions were added.
    for (const MirroredPartition* lane : lanes) {
      if (!has_grown || lane->from == nullptr || lane->log->id() < known) continue;
      Partition& partition = partitions_[lane->log->id()];
      partition.was_added = true;
      resume(*lane, partition);
    }
  }

  void keep_up_with(const MirrorOrigin& origin) override {
    origin_ = origin;
    look_at_copy();
    if (copy_.partitions() < origin.partitions || lacks_schemas(copy_.file())) {
      change_topic(copy_.directory(), copy_.name(), [&](const Topic& topic, TopicFile& file) {
        check_is_copy_of(topic, origin);
        file.partitions = std::max(file.partitions, std::min(origin.partitions, max_partitions));
        while (origin.topic && lacks_schemas(file)) {
          const int version = static_cast<int>(file.schemas.size()) + 1;
          add_schema_version(topic, file, origin.topic->schema_text(version));
        }
      });
      look_at_copy();
    }
  }

  void copy(const MirroredPartition& lane, const MirrorTick& tick) override {
    Partition& partition = partitions_[lane.log->id()];
    const Offset end = lane.log->bounds().end;
    bool wanted = true;
    while (wanted && (partition.end < end || !partition.end)) {
      if (partition.end < lane.log->bounds().begin) {
        resume(lane, partition);
        continue;
      }
      const OffsetRange range{partition.end.value_or(end), end};
      lane.log->warn_of_lost(range);
      record_lost(copy_.place(lane.log->id()), lane.log->lost_within(range));
      make_dense_batches(*lane.log, range, copy_.settings().codec(), [&](Batch& batch) {
        const BatchView view = batch.view();
        if (batch.tally.records < view.end_offset() - view.base_offset()) {
          partition.deletes.check(lane, copy_.place(lane.log->id()), view.base_offset());
        }
        if (!append(lane, partition, batch)) return false;
        wanted = tick(view.end_offset(), batch.tally.records);
        return wanted;
      });
    }
  }

  void settle() override {
    appenders_.sync();
    if (Clock::now() >= next_checkpoint_) save_checkpoints();
  }

  void finish() override {
    appenders_.sync();
    save_checkpoints();
  }

 private:
  static constexpr Duration checkpoint_interval{10'000};

  struct Partition {
    std::optional<Offset> end;  // nothing until it is looked up
    // The copy is known to match the source below this. Nothing until it is started or compared.
    std::optional<Offset> verified;
    std::optional<Offset> checkpoint;  // as it is stored
    bool was_added = false;            // to the source, since the copy was started
    DeleteWatch deletes;
  };

  [[nodiscard]] bool was_started() const {
    const PartitionPaths first = copy_.place(0);
    return is_marked_as_started(first) ||
           StoredLog(first, ReadLevel::written, copy_.directory().reporter()).bounds().end >
               Offset{0};
  }

  [[nodiscard]] const std::string& source_name() const {
    return origin_.id.empty() ? origin_.place : origin_.id;
  }

  void save_checkpoints() {
    for (auto& [id, partition] : partitions_) {
      if (partition.verified <= Offset{0} || partition.verified == partition.checkpoint) continue;
      save_mirror_checkpoint(copy_.place(id), {source_name(), *partition.verified});
      partition.checkpoint = partition.verified;
    }
    next_checkpoint_ = Clock::now() + checkpoint_interval;
  }

  [[nodiscard]] bool lacks_schemas(const TopicFile& file) const {
    return origin_.topic && file.schemas.size() < origin_.topic->file().schemas.size() &&
           has_only_inherited_schemas(file);
  }

  [[nodiscard]] bool has_only_inherited_schemas(const TopicFile& file) const {
    if (!origin_.topic) return file.schemas.empty();
    return std::ranges::mismatch(file.schemas, origin_.topic->file().schemas).in1 ==
           file.schemas.end();
  }

  // Throws once the copy was promoted.
  void look_at_copy() {
    constexpr Duration interval{10};
    const bool is_first = std::exchange(next_look_, Clock::now() + interval) == Clock::time_point();
    if (!copy_.refresh() && !is_first) return;
    check_is_copy_of(copy_, origin_);
    copy_.prepare_to_write();
    appenders_.update(copy_);
    // The source has held its records to its own schemas already.
    own_schema_.reset();
    if (has_only_inherited_schemas(copy_.file())) return;
    own_schema_ = Schema::load(copy_.schema_text(copy_.schema_version()));
  }

  // Finds the copy's end, and moves it up to where the source can go on.
  void resume(const MirroredPartition& lane, Partition& partition) {
    const PartitionPaths place = copy_.place(lane.log->id());
    const bool may_be_new = !partition.end && !is_marked_as_started(place);
    look_at_copy();
    appenders_.settle(place.id);
    StoredLog copy(place, ReadLevel::written, *lane.reporter);
    const Offset end = copy.bounds().end;
    // Another mirror may have got further than the source had when we last looked.
    if (end > lane.log->bounds().end) lane.log->refresh();
    Offset start = lane.log->bounds().begin;
    Offset next = start;
    if (end == Offset{0} && may_be_new) {
      start = next = partition.was_added ? lane.first_offset_if_added() : lane.first_offset();
      // Otherwise a later run would take the end of 0 for a partition that was never started.
      if (start == end && (partition.was_added || lane.log->bounds().empty())) {
        mark_as_started(place);
      }
    } else if (end >= start || !may_be_new || !is_unstarted(copy)) {
      next = lane.offset_after(end);
      verify(lane, partition, copy);
      if (end < next) record_lost(place, {{end, next}});
    }
    partition.end = end;
    if (!make_empty_batches({end, next},
                            [&](Batch& gap) { return append(lane, partition, gap); })) {
      return;
    }
    if (copy.bounds().begin < start && has_no_records(copy)) start_copy_at(place, start);
    partition.verified = next;
  }

  // Records after the checkpoint may have been written while the copy was promoted.
  void verify(const MirroredPartition& lane, Partition& partition, StoredLog& copy) const {
    const Offset end = copy.bounds().end;
    const bool was_made_by_mirror = names_source_by_id(copy_, origin_);
    const std::optional<MirrorCheckpoint> stored = load_mirror_checkpoint(copy.place());
    if (stored && stored->source == source_name()) partition.checkpoint = stored->end;
    const Offset assumed = !stored && was_made_by_mirror ? end : Offset{0};
    const Offset verified = partition.verified.value_or(partition.checkpoint.value_or(assumed));
    const std::int64_t unconfirmed =
        compare_with_source(lane, copy, {std::min(verified, end), end});
    partition.verified = end;
    if (unconfirmed == 0 || was_made_by_mirror) return;
    lane.reporter->warn(format(
        "the copy of {} has {} that the source does not have; either the source has dropped them, "
        "or they were written to the copy, and then only a new copy will match the source",
        lane.log->describe(), format_count(unconfirmed, "record")));
  }

  static bool has_no_records(StoredLog& copy) {
    return despite_retention(copy, [&] { return copy.count(copy.bounds()).records == 0; });
  }

  // A first run was cut short between covering the offsets below its start and storing that start.
  static bool is_unstarted(StoredLog& copy) {
    return has_no_records(copy) && copy.bounds().begin == Offset{0} && copy.state().rewrites == 0;
  }

  // Before the empty batches that cover the ranges, so that no reader passes them unwarned.
  void record_lost(const PartitionPaths& place, const std::vector<OffsetRange>& ranges) const {
    if (ranges.empty()) return;
    const LogDirectory& directory = copy_.directory();
    Maintenance::begin(place, directory.lock_timeout(), directory.reporter())
        .change_state([&](PartitionState& state) {
          for (const OffsetRange range : ranges) state.add_lost(range);
        });
  }

  void start_copy_at(const PartitionPaths& place, Offset start) {
    const LogDirectory& directory = copy_.directory();
    appenders_.sync();
    Maintenance maintenance =
        Maintenance::begin(place, directory.lock_timeout(), directory.reporter());
    maintenance.settle();
    maintenance.change_state(
        [&](PartitionState& state) { state.log_start = std::max(state.log_start, start); });
    maintenance.remove_passed_segments();
  }

  // False if another mirror was quicker, so that the end must be looked up again.
  bool append(const MirroredPartition& lane, Partition& partition, Batch& batch) {
    if (Clock::now() >= next_look_) look_at_copy();
    if (own_schema_) check_values(lane, *own_schema_, batch.view());
    const Offset base = batch.view().base_offset();
    partition.end.reset();
    if (!appenders_.append_if(lane.log->id(), batch, [&](Offset end) { return end == base; })) {
      return false;
    }
    partition.end = batch.view().end_offset();
    if (partition.verified) partition.verified = partition.end;
    return true;
  }

  static void check_values(const MirroredPartition& lane, Schema& schema, BatchView batch) {
    RecordDecoder decoder;
    decoder.start(batch);
    for (Records records = decoder.next(); !records.empty(); records = decoder.next()) {
      for (const Record& record : records) {
        const auto violation = record.value ? schema.violation(*record.value) : std::nullopt;
        if (!violation) continue;
        fail(ErrorKind::bad_input, "offset {} of {} does not meet the copy's own schema: {}",
             record.offset, lane.log->describe(), *violation);
      }
    }
  }

  MirrorOrigin origin_;
  Topic copy_;
  TopicAppenders appenders_;
  std::optional<Schema> own_schema_;
  std::map<PartitionId, Partition> partitions_;
  Clock::time_point next_look_;
  Clock::time_point next_checkpoint_ = Clock::now() + checkpoint_interval;
};

}  // namespace

std::unique_ptr<MirrorTarget> open_directory_target(const LogDirectory& directory,
                                                    const MirrorOrigin& origin,
                                                    MirroredPartitions lanes) {
  return std::make_unique<DirectoryTarget>(directory, origin, lanes);
}

}  // namespace bark
