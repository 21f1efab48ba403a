#include "jobs/read/plan.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "base/quote.hpp"
#include "stream/rewind.hpp"

namespace bark {
namespace {

Filter filter_with_times(const ReadOptions& options) {
  FilterOptions filter = options.filter;
  if (options.from) filter.times.begin = options.from->time().value_or(filter.times.begin);
  if (options.to) filter.times.end = options.to->time().value_or(filter.times.end);
  return Filter(std::move(filter));
}

}  // namespace

ReadPlan::ReadPlan(Source& source, const ReadOptions& options, Reporter& reporter,
                   std::function<void()> on_silence)
    : source_(source),
      options_(options),
      reporter_(reporter),
      deleted_(options.selection, reporter),
      rules_{.filter = filter_with_times(options),
             .skip_missing = options.gaps == Gaps::skip ? &reporter : nullptr,
             .on_silence = std::move(on_silence),
             .check = options.filter_check.get(),
             .on_deleted = [this](const PartitionLog& log) { return drop_deleted(log); }} {
  const IfMissing if_missing =
      options.at_end == AtEnd::follow ? IfMissing::ignore : IfMissing::fail;
  const std::vector<PartitionName> chosen = options.selection.partitions_in(source, if_missing);
  const std::vector<PartitionName> all =
      options.selection.partitions.empty()
          ? chosen
          : Selection{options.selection.topics}.partitions_in(source, if_missing);
  if (options.from) options.from->check_against(chosen, all);
  if (options.to) options.to->check_against(chosen, all);

  // All ends are fixed before any search for a start, which may take long.
  for (const PartitionName& name : chosen) add_part(name);
  warn_if_to_means_a_time();
  // Each scout holds memory, and more of them than this would only share the same processors.
  constexpr std::size_t most_scouts = 16;
  if (rules_.filter.tests_content() && parts_.size() <= most_scouts && processor_count() > 1) {
    rules_.scouted_offsets = 65'536;
  }
  for (Part& part : parts_) {
    try {
      part.range = range_of(*part.log);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::not_found || !was_deleted(*part.log)) throw;
      if (!drop_deleted(*part.log)) throw;
      part.range.begin = part.range.end;
    }
  }

  for (const std::string& topic : missing_topics()) {
    awaits_topic_ = true;
    reporter.note(format("waiting for topic {} to appear in {}", quote(topic), source.name()));
  }
}

void ReadPlan::add_part(const PartitionName& name) {
  std::unique_ptr<PartitionLog> log;
  try {
    log = source_.open(name.topic, name.id);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::not_found || !deleted_.excuse(name.topic)) throw;
    must_rescan_ = true;
    return;
  }
  known_.emplace(name.topic, name.id);
  deleted_.forget(name.topic);
  const OffsetRange range = log->bounds();
  parts_.push_back({std::move(log), range});
}

void ReadPlan::warn_if_to_means_a_time() const {
  const auto* to = options_.to ? std::get_if<Offset>(&options_.to->value()) : nullptr;
  if (to == nullptr || parts_.empty()) return;
  const PartitionLog& log = *parts_.front().log;  // a bare offset is for one partition
  const std::string advice = options_.to->time_hint();
  if (advice.empty() || to->value / 2 <= log.bounds().end.value) return;
  reporter_.warn(hint(Hint::end_position_label) +
                 format("{} is an offset, far past the end of {}, which is {}{}", *to,
                        log.describe(), log.bounds().end, advice));
}

void ReadPlan::keep_newest() {
  if (options_.newest) bark::keep_newest(parts_, *options_.newest, rewound_records_, rules_);
}

void ReadPlan::add_new_partitions() {
  const bool may_have_changed = options_.selection.may_have_changed(source_);
  if (!std::exchange(must_rescan_, false) && !may_have_changed) return;
  for (const PartitionName& name : options_.selection.partitions_in(source_, IfMissing::ignore)) {
    if (!known_.contains({name.topic, name.id})) add_part(name);
  }
  awaits_topic_ = !missing_topics().empty();
}

void ReadPlan::close(std::size_t index) {
  std::unique_ptr<PartitionLog>& log = parts_[index].log;
  known_.erase({log->topic(), log->id()});
  source_.unwatch(index);
  log.reset();
  must_rescan_ = true;
}

OffsetRange ReadPlan::range_of(PartitionLog& log) {
  OffsetRange range = log.bounds();
  if (options_.from && !options_.from->time()) {
    range.begin = start_of(log);
  } else if (options_.newest) {
    const Rewound rewound = rewind(log, *options_.newest, rules_);
    range.begin = rewound.offset;
    rewound_records_ += rewound.records;
  }
  if (options_.to && !options_.to->time()) {
    const std::optional<Offset> to = options_.to->resolve(log, options_.filter.tombstones);
    range.end = std::clamp(to.value_or(range.end), range.begin, range.end);
  }
  return range;
}

Offset ReadPlan::start_of(PartitionLog& log) const {
  const OffsetRange bounds = log.bounds();
  const Position from = options_.from.value_or(Position(Position::Beginning{}));
  const Offset start = from.resolve(log, options_.filter.tombstones).value_or(bounds.begin);
  if (start > bounds.end) throw log.out_of_range(start, bounds);
  if (start < bounds.begin) {
    if (options_.gaps == Gaps::fail) throw gap_error(log, start);
    reporter_.warn(log.skipped_gap_warning({start, bounds.begin}));
    return bounds.begin;
  }
  const bool resumes =
      start > bounds.begin && !std::holds_alternative<Position::Last>(from.value());
  if (resumes && start <= log.dropped_tombstone()) reporter_.warn(log.missed_delete_warning(start));
  return start;
}

std::vector<std::string> ReadPlan::missing_topics() const {
  std::vector<std::string> missing = options_.selection.topics;
  std::erase_if(missing, [&](const std::string& topic) {
    if (is_glob(topic)) return !parts_.empty();
    const auto first = known_.lower_bound({topic, 0});
    return first != known_.end() && first->first == topic;
  });
  return missing;
}

}  // namespace bark
