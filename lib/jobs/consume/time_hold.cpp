#include "jobs/consume/time_hold.hpp"

#include <algorithm>

namespace bark {
namespace {

// A reader that resumes reads its batch again, so it lets this many milliseconds of records gather.
constexpr std::int64_t resume_slack_ms = 20;
// The wall clock may be set meanwhile.
constexpr std::int64_t longest_hold_ms = 1000;

}  // namespace

std::function<Timestamp()> TimeHold::hold_from() const {
  const std::optional<Timestamp> to = options_.to ? options_.to->time() : std::nullopt;
  if (!to && !options_.delay) return {};
  return [to = to.value_or(Timestamp::max()), delay = options_.delay, &context = context_] {
    return delay ? std::min(to, context.now() - delay->count() + 1) : to;
  };
}

Clock::time_point TimeHold::update(AssignedPartitions& partitions) {
  Clock::time_point next = Clock::time_point::max();
  if (!options_.to && !options_.delay) return next;
  for (auto& [id, partition] : partitions.all) {
    FilteredReader& reader = partition.reader;
    const std::optional<Timestamp> held = reader.held_time();
    if (!held || partition.is_revoked) continue;
    warn_if_in_future(reader, *held);
    if (!options_.follows()) {
      partition.until = reader.end();
      partitions.membership.end_early(id, partition.until);
    } else if (options_.delay && !partition.has_backlog()) {
      const Timestamp of_age = context_.now() - options_.delay->count() - resume_slack_ms;
      if (*held <= of_age) reader.catch_up(partition.until);
      const Timestamp awaited = std::clamp(*held, of_age, of_age + longest_hold_ms);
      next = std::min(next, Clock::now() + Duration(awaited - of_age));
    }
  }
  return next;
}

void TimeHold::warn_if_in_future(const FilteredReader& reader, Timestamp time) {
  if (has_warned_ || time <= context_.now() + max_clock_skew.count()) return;
  has_warned_ = true;
  context_.reporter.warn(format("offset {} of {} is dated {}, and holds back the records after it",
                                reader.end(), reader.log().describe(), format_time(time)));
}

}  // namespace bark
