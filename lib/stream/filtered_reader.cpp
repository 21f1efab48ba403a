#include "stream/filtered_reader.hpp"

#include <algorithm>
#include <utility>

#include "stream/deleted_topics.hpp"

namespace bark {

FilteredReader::FilteredReader(PartitionLog& log, const ReadRules& rules, OffsetRange range)
    : log_(&log),
      rules_(&rules),
      cursor_(log.open(range.begin)),
      begin_(range.begin),
      end_(range.begin) {
  if (rules.check != nullptr) {
    sample_ = &rules.check->sample_of(log.topic());
    on_obstacle_ = [check = rules.check](const Record& record) { check->notice(record); };
  }
  cursor_->set_screen([this](std::string_view batch) { return screen(batch); });
  extend_to(range.end);
}

bool FilteredReader::screen(std::string_view batch) {
  held_bytes_ = std::max(held_bytes_, batch.size());
  const Filter& filter = rules_->filter;
  if (!filter.tests_content() || is_sampling() || filter.may_match(batch)) return true;
  if (rules_->on_silence) rules_->on_silence();
  return false;
}

void FilteredReader::catch_up(Offset until) {
  if (!is_deleted_ && refresh_log()) extend_to(std::min(until, log_->bounds().end));
}

bool FilteredReader::refresh_log() {
  try {
    log_->refresh();
    return true;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::not_found || !rules_->on_deleted) throw;
    if (!was_deleted(*log_) || !rules_->on_deleted(*log_)) throw;
  }
  is_deleted_ = true;
  rest_at(end_);
  return false;
}

void FilteredReader::extend_to(Offset end) {
  if (end <= end_) return;
  const OffsetRange added{std::exchange(end_, end), end};
  const TimeRange times = rules_->filter.options().times;
  // A follower's next few records are cheaper to read than to look up.
  const bool follows_on = !parts_.empty() && parts_.back().end == added.begin;
  if (follows_on) {
    parts_.back().end = end;
  } else if (times == all_time) {
    parts_.push_back(added);
  } else {
    for (const OffsetRange part : log_->narrow(added, times)) parts_.push_back(part);
  }
}

void FilteredReader::rest_at(Offset offset) {
  scout_.reset();
  returned_scout_.reset();
  cursor_->seek(is_deleted_ ? end_ : offset);
  held_bytes_ = 0;
}

std::span<Record> FilteredReader::next() {
  while (position() < end_) {
    try {
      const std::span<Record> records = read();
      // From the beginning, since a follower may learn of a loss one refresh after passing it.
      log_->warn_of_lost({begin_, position()});
      if (!records.empty()) {
        if (rules_->check != nullptr) rules_->check->note_match();
        return records;
      }
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::not_found || !skip_gap()) throw;
    }
    if (rules_->on_silence) rules_->on_silence();
  }
  if (held_bytes_ > small_batch_bytes) rest_at(position());
  return {};
}

std::span<Record> FilteredReader::read() {
  const auto part = std::ranges::upper_bound(parts_, position(), {}, &OffsetRange::end);
  const Offset begin = part == parts_.end() ? end_ : part->begin;
  if (position() < begin) cursor_->seek(begin);
  if (part == parts_.end()) return {};
  if (!scout_) send_scout(part->end);
  if (scout_ && position() == scout_->begin()) {
    returned_scout_ = std::move(scout_);
    const std::span<Record> findings = returned_scout_->findings();
    cursor_->seek(returned_scout_->reached());
    return findings;
  }
  const std::span<Record> records = cursor_->next(scout_ ? scout_->begin() : part->end);
  if (rules_->check != nullptr && is_sampling() && !records.empty()) {
    sample_->has_oldest = sample_->has_oldest || begin_ <= log_->bounds().begin;
    rules_->check->examine(records, *sample_);
  }
  return rules_->filter.apply(records, on_obstacle_);
}

// We take the next slice, and the scout the one after it.
void FilteredReader::send_scout(Offset end) {
  const std::int64_t slice = rules_->scouted_offsets;
  if (slice == 0 || end - position() < 2 * slice || !log_->allows_parallel_cursors()) return;
  scout_ = std::make_unique<BackgroundScan>(
      *log_, rules_->filter, on_obstacle_, OffsetRange{position() + slice, position() + 2 * slice});
}

bool FilteredReader::skip_gap() {
  scout_.reset();
  if (!refresh_log()) return true;
  const Offset start = log_->bounds().begin;
  if (start <= position()) return false;
  if (rules_->skip_missing == nullptr) throw gap_error(*log_, position());
  rules_->skip_missing->warn(log_->skipped_gap_warning({position(), start}));
  cursor_->seek(start);
  return true;
}

Error gap_error(const PartitionLog& log, Offset offset) {
  return {ErrorCode::offset_out_of_range,
          log.out_of_range(offset, log.bounds()).message() + hint(Hint::records_gone)};
}

std::int64_t count_matches(PartitionLog& log, OffsetRange range, const ReadRules& rules) {
  const FilterOptions& options = rules.filter.options();
  if (range.empty()) return 0;
  if (!rules.filter.tests_content() && options.times == all_time) {
    try {
      const RecordCount count = log.count(range);
      log.warn_of_lost(range);
      return count.records - (options.tombstones == Tombstones::drop ? count.tombstones : 0);
    } catch (const Error& error) {
      // A reader knows what to do about a gap or a deleted topic.
      if (error.kind() != ErrorKind::not_found) throw;
    }
  }
  std::int64_t count = 0;
  FilteredReader reader(log, rules, range);
  for (Records records = reader.next(); !records.empty(); records = reader.next()) {
    count += std::ssize(records);
    if (rules.on_silence) rules.on_silence();
  }
  return count;
}

}  // namespace bark
