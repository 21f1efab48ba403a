// Mirrors a topic to a directory, exactly once. The copy keeps the source's offsets, so its own log
// end offset is where to resume, and empty batches cover any gap. Every append is conditional on
// that offset, so concurrent mirrors cannot repeat a record. The setting mirror.source names the
// source and keeps other writers out. Clearing it promotes the copy.
#include <algorithm>
#include <map>

#include "append/topic_appenders.hpp"
#include "base/units.hpp"
#include "jobs/mirror/batches.hpp"
#include "jobs/mirror/checkpoint.hpp"
#include "jobs/mirror/checks.hpp"
#include "maintain/maintenance.hpp"
#include "topic/lifecycle.hpp"
#include "topic/record_validator.hpp"

namespace bark {
namespace {

constexpr std::string_view source_setting = "mirror.source";

// A standby should behave like its source once promoted, but must not share its archive.
Settings settings_for_copy(const SourceTopic& origin) {
  Settings::Values values = origin.topic ? origin.topic->settings().values() : Settings::Values{};
  for (const char* name : {"archive.dir", "local.retention.ms", "local.retention.bytes"}) {
    values.erase(name);
  }
  values[std::string(source_setting)] =
      printable(origin.location) + (origin.id.empty() ? "" : "#" + printable(origin.id));
  return Settings(std::move(values));
}

// A mirror sets mirror.source to LOCATION#ID. A user who turns a topic into a copy sets LOCATION.
bool names_source_by_id(const Topic& copy, const SourceTopic& origin) {
  return !origin.id.empty() &&
         copy.settings().get(source_setting).ends_with("#" + printable(origin.id));
}

void check_is_copy_of(const Topic& copy, const SourceTopic& origin) {
  const std::string_view recorded = copy.settings().get(source_setting);
  const std::string location = printable(origin.location);
  if (recorded == location || names_source_by_id(copy, origin)) return;
  const std::string prefix =
      format("cannot mirror {} to {}", quote(copy.name()), copy.directory().path());
  if (recorded.empty()) {
    fail(ErrorKind::conflict,
         "{}: the topic there was promoted, or never was a mirror; choose another directory, or "
         "set its mirror.source to {}",
         prefix, quote(location));
  }
  if (recorded.starts_with(location + "#")) {
    fail(ErrorKind::conflict, "{}: the source was deleted and made again; start a new copy",
         prefix);
  }
  fail(ErrorKind::conflict, "{}: the topic there is a mirror of {}; choose another directory",
       prefix, quote(recorded));
}

Topic open_copy(const LogDirectory& directory, const SourceTopic& origin) {
  directory.check_writable();
  if (origin.partition_count > max_partitions) {
    throw Error(ErrorCode::topic_refused,
                format("cannot mirror {}: it has {} partitions, and a directory takes {}",
                       quote(origin.name), origin.partition_count, max_partitions));
  }
  std::optional<Topic> copy = Topic::find(directory, origin.name);
  if (!copy) {
    origin.check_start_offsets();
    copy = create_topic(directory, origin.name, {origin.partition_count, settings_for_copy(origin)},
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
  DirectoryTarget(const LogDirectory& directory, const SourceTopic& origin)
      : origin_(origin), copy_(open_copy(directory, origin)), appenders_(copy_) {
    DirectoryTarget::refresh();
  }

  void refresh() override {
    refresh_copy();
    const PartitionId known = copy_.partitions();
    if (known >= origin_.partition_count && !lacks_schemas(copy_.file())) return;
    change_topic(copy_.directory(), copy_.name(), [&](const Topic& topic, TopicFile& file) {
      check_is_copy_of(topic, origin_);
      file.partitions =
          std::max(file.partitions, std::min(origin_.partition_count, max_partitions));
      while (lacks_schemas(file)) {
        const int version = static_cast<int>(file.schemas.size()) + 1;
        add_schema_version(topic, file, origin_.topic->schema_text(version));
      }
    });
    refresh_copy();
    if (!origin_.has_all_partitions || !was_started()) return;
    // Start the added partitions now: a later run could not tell that they were added.
    for (const SourcePartition* source : origin_.partitions) {
      const PartitionId id = source->log->id();
      if (id < known) continue;
      if (!source->copied_if_added()) resume(*source, states_[id]);
      mark_as_started(copy_.paths(id));
    }
  }

  void copy(const SourcePartition& source, const CopyProgress& on_progress) override {
    CopyState& state = states_[source.log->id()];
    const Offset end = source.log->bounds().end;
    bool proceed = true;
    while (proceed && (state.end < end || !state.end)) {
      if (state.end < source.log->bounds().begin) {
        resume(source, state);
        continue;
      }
      const OffsetRange range{state.end.value_or(end), end};
      source.log->warn_of_lost(range);
      const PartitionPaths paths = copy_.paths(source.log->id());
      record_lost(paths, source.log->lost_within(range));
      make_dense_batches(origin_, *source.log, range, copy_.settings().codec(), [&](Batch& batch) {
        const BatchView view = batch.view();
        if (origin_.topic && batch.tally.records < view.end_offset() - view.base_offset()) {
          state.deletes.check(source, origin_.topic->paths(paths.id), paths, view.base_offset());
        }
        if (!append(source, state, batch)) return false;
        proceed = on_progress(view.end_offset(), batch.tally.records);
        return proceed;
      });
    }
  }

  void sync() override {
    appenders_.sync();
    if (Clock::now() >= next_checkpoint_) save_checkpoints();
  }

  void finish() override {
    appenders_.sync();
    save_checkpoints();
  }

 private:
  static constexpr Duration checkpoint_interval{10'000};

  struct CopyState {
    std::optional<Offset> end;         // the copy's log end offset, once it is known
    std::optional<Offset> verified;    // the copy matches the source below this, once that is known
    std::optional<Offset> checkpoint;  // `verified` as it was last saved
    MissedDeleteCheck deletes;
  };

  [[nodiscard]] bool was_started() const {
    const PartitionPaths first = copy_.paths(0);
    return is_marked_as_started(first) ||
           StoredLog(first, ReadLevel::written).bounds().end > Offset{0};
  }

  [[nodiscard]] const std::string& source_name() const {
    return origin_.id.empty() ? origin_.location : origin_.id;
  }

  void save_checkpoints() {
    for (auto& [id, state] : states_) {
      if (state.verified <= Offset{0} || state.verified == state.checkpoint) continue;
      save_mirror_checkpoint(copy_.paths(id), {source_name(), *state.verified});
      state.checkpoint = state.verified;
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

  // Reloads the copy's settings, and throws if it was promoted.
  void refresh_copy() {
    constexpr Duration interval{10};
    const bool is_first =
        std::exchange(next_refresh_, Clock::now() + interval) == Clock::time_point();
    if (!copy_.refresh() && !is_first) return;
    check_is_copy_of(copy_, origin_);
    copy_.prepare_to_write();
    appenders_.update(copy_);
    // The source has already validated its records against the schemas that the copy inherited.
    validator_ =
        has_only_inherited_schemas(copy_.file()) ? RecordValidator() : RecordValidator(copy_);
  }

  // Finds the copy's log end, and covers any gap from there to the resume offset.
  void resume(const SourcePartition& source, CopyState& state) {
    const PartitionPaths paths = copy_.paths(source.log->id());
    const bool may_be_new = !state.end && !is_marked_as_started(paths);
    refresh_copy();
    appenders_.recover_and_sync(paths.id);
    StoredLog copy(paths, ReadLevel::written);
    const Offset end = copy.bounds().end;
    // Another mirror may have copied records that came after the source's last refresh.
    if (end > source.log->bounds().end) source.log->refresh();
    Offset start = source.log->bounds().begin;
    Offset next = start;
    if (end == Offset{0} && may_be_new) {
      start = next = source.resume_offset(std::nullopt);
      // Without the marker, a later run would take a log end of 0 to mean "never started".
      if (start == end && source.log->bounds().empty()) mark_as_started(paths);
    } else if (end >= start || !may_be_new || !is_unstarted(copy)) {
      next = source.resume_offset(end);
      verify(source, state, copy);
      if (end < next) record_lost(paths, {{end, next}});
    }
    state.end = end;
    if (!cover_with_empty_batches({end, next},
                                  [&](Batch& gap) { return append(source, state, gap); })) {
      return;
    }
    if (copy.bounds().begin < start && has_no_records(copy)) start_copy_at(paths, start);
    state.verified = next;
  }

  // Records after the checkpoint may have been written while the copy was promoted.
  void verify(const SourcePartition& source, CopyState& state, StoredLog& copy) const {
    const Offset end = copy.bounds().end;
    const bool was_made_by_mirror = names_source_by_id(copy_, origin_);
    const std::optional<MirrorCheckpoint> stored = load_mirror_checkpoint(copy.paths());
    if (stored && stored->source == source_name()) state.checkpoint = stored->end;
    const Offset assumed = !stored && was_made_by_mirror ? end : Offset{0};
    const Offset verified = state.verified.value_or(state.checkpoint.value_or(assumed));
    const std::int64_t unconfirmed =
        compare_with_source(source, copy, {std::min(verified, end), end});
    state.verified = end;
    if (unconfirmed == 0 || was_made_by_mirror) return;
    source.context.reporter.warn(format(
        "the copy of {} has {} that the source does not have; either the source has dropped them, "
        "or they were written to the copy, and then only a new copy will match the source",
        source.log->describe(), format_count(unconfirmed, "record")));
  }

  static bool has_no_records(StoredLog& copy) {
    return despite_retention(copy, [&] { return copy.count(copy.bounds()).records == 0; });
  }

  // Whether a first run was interrupted after covering the offsets below its start, and before
  // saving that start.
  static bool is_unstarted(StoredLog& copy) {
    return has_no_records(copy) && copy.bounds().begin == Offset{0} && copy.state().rewrites == 0;
  }

  // Call before appending the empty batches that cover the ranges, so that every reader is warned.
  static void record_lost(const PartitionPaths& paths, const std::vector<OffsetRange>& ranges) {
    if (ranges.empty()) return;
    Maintenance::begin(paths).change_state([&](PartitionState& state) {
      for (const OffsetRange range : ranges) state.add_lost(range);
    });
  }

  void start_copy_at(const PartitionPaths& paths, Offset start) {
    appenders_.sync();
    Maintenance maintenance = Maintenance::begin(paths);
    maintenance.recover_and_sync();
    maintenance.change_state(
        [&](PartitionState& state) { state.log_start = std::max(state.log_start, start); });
    maintenance.remove_passed_segments();
  }

  // Returns false if another mirror appended first. The log end must then be looked up again.
  bool append(const SourcePartition& source, CopyState& state, Batch& batch) {
    if (Clock::now() >= next_refresh_) refresh_copy();
    if (const auto violation = validator_.first_violation(batch.view())) {
      fail(ErrorKind::bad_input, "offset {} of {} does not meet the copy's own schema: {}",
           violation->offset, source.log->describe(), violation->reason);
    }
    const Offset base = batch.view().base_offset();
    state.end.reset();
    if (!appenders_.append_if(source.log->id(), batch, [&](Offset end) { return end == base; })) {
      return false;
    }
    state.end = batch.view().end_offset();
    if (state.verified) state.verified = state.end;
    return true;
  }

  const SourceTopic& origin_;
  Topic copy_;
  TopicAppenders appenders_;
  RecordValidator validator_;
  std::map<PartitionId, CopyState> states_;
  Clock::time_point next_refresh_;
  Clock::time_point next_checkpoint_ = Clock::now() + checkpoint_interval;
};

}  // namespace

std::unique_ptr<MirrorTarget> open_directory_target(const LogDirectory& directory,
                                                    const SourceTopic& origin) {
  return std::make_unique<DirectoryTarget>(directory, origin);
}

}  // namespace bark
