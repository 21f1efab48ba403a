#include "jobs/read_plan.hpp"

#include <algorithm>

#include "base/quote.hpp"
#include "os/process.hpp"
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
      rules_{filter_with_times(options), options.gaps == Gaps::skip ? &reporter : nullptr,
             std::move(on_silence)} {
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
  for (const PartitionName& name : chosen) {
    known_.emplace(name.topic, name.id);
    parts_.push_back({source.open(name.topic, name.id)});
  }
  // Each scout holds memory, and more of them than this would only share the same processors.
  constexpr std::size_t most_scouts = 16;
  if (rules_.filter.tests_content() && parts_.size() <= most_scouts && processor_count() > 1) {
    rules_.scouted_offsets = 65'536;
  }
  for (Part& part : parts_) part.range = range_of(*part.log);
  surplus_ = std::max<std::int64_t>(surplus_ - options.newest.value_or(0), 0);

  for (const std::string& topic : missing_topics()) {
    awaits_topic_ = true;
    reporter.note(format("waiting for topic {} to appear in {}", quote(topic), source.name()));
  }
}

void ReadPlan::add_new_partitions() {
  for (const PartitionName& name : options_.selection.partitions_in(source_, IfMissing::ignore)) {
    if (!known_.emplace(name.topic, name.id).second) continue;
    std::unique_ptr<PartitionLog> log = source_.open(name.topic, name.id);
    const OffsetRange range = log->bounds();
    parts_.push_back({std::move(log), range});
  }
  awaits_topic_ = !missing_topics().empty();
}

OffsetRange ReadPlan::range_of(PartitionLog& log) {
  OffsetRange range = log.bounds();
  if (options_.from && !options_.from->time()) {
    range.begin = start_of(log);
  } else if (options_.newest) {
    const Rewound rewound = rewind(log, *options_.newest, rules_);
    range.begin = rewound.offset;
    surplus_ += rewound.records;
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
    if (is_glob(topic)) return !known_.empty();
    const auto first = known_.lower_bound({topic, 0});
    return first != known_.end() && first->first == topic;
  });
  return missing;
}

}  // namespace bark
