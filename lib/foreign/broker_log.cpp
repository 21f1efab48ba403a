#include "foreign/broker_log.hpp"

#include <algorithm>

#include "base/quote.hpp"
#include "fs/folder.hpp"
#include "segment/names.hpp"

namespace bark {

class BrokerLog::Cursor final : public BatchCursor {
 public:
  Cursor(BrokerLog& log, Offset from)
      : log_(log), walk_(log, log.folder(), from), fates_(log, log.folder()) {
    if (from < log.stored_.begin) throw log.out_of_range(from, log.bounds());
  }

  std::optional<BatchView> next(Offset end) override {
    while (const std::optional<BatchView> batch = walk_.next(end)) {
      if (batch->record_count() == 0) continue;
      const BatchFate fate = fates_.fate_of(*batch, log_.replicated_);
      if (fate == BatchFate::plain || fate == BatchFate::committed) return batch;
      if (fate != BatchFate::open || log_.at_open_ == AtOpenTransaction::skip) continue;
      throw damage_at(place_of(*batch), "the marker that ended the batch's transaction is missing");
    }
    return std::nullopt;
  }

  [[nodiscard]] BatchLocation place_of(BatchView batch) const override {
    return walk_.place_of(batch);
  }

 private:
  BrokerLog& log_;
  BrokerWalk walk_;
  FateFinder fates_;
};

BrokerLog::BrokerLog(BrokerPartitionPaths place, ReadLevel level, Reporter* reporter,
                     AtOpenTransaction at_open)
    : BatchLog(place.topic, place.id), place_(std::move(place)), level_(level), at_open_(at_open) {
  BrokerLog::refresh();
  if (reporter == nullptr) return;
  // Only now: beside a running broker, transactions open and close all the time.
  report_held_back(*reporter);
  report_left_out(*reporter);
}

void BrokerLog::refresh() {
  const std::string id = read_broker_topic_id(folder().path());
  if ((!topic_id_.empty() && id != topic_id_) || !exists(folder().path())) {
    throw broker_deleted(*this, folder().path());
  }
  topic_id_ = id;
  marks_ = place_.marks();
  const Offset was_stable = stable_;
  find_stored();
  find_stable();
  if (stable_ < was_stable && stored_.end < was_stable) {
    fail(ErrorKind::not_found, "the broker has cut {} back from offset {} to {}; read it again",
         describe(), was_stable, stored_.end);
  }
}

void BrokerLog::find_stored() {
  folder().list();
  std::optional<BrokerSegment> last;
  while (!last && !folder().segments().empty()) last = folder().open(folder().segments().back());
  const Offset log_start = marks_.log_start.value_or(Offset{});
  if (!last) {
    // A reader of these offsets gets the error that their segments are missing.
    stored_ = {log_start, std::max(log_start, marks_.highest())};
    return;
  }
  const Offset before = tail_.place.offset;
  tail_ = BrokerLogEnd::find(*last, marks_, tail_);
  // Nothing says that a lone file was the last, so only a batch that is cut short is excused.
  if (folder().is_one_file() && tail_.kind == LogEndKind::torn && tail_.stop == ScanEnd::invalid) {
    tail_.kind = LogEndKind::damaged;
  }
  Offset end = tail_.place.offset;
  if (level_ == ReadLevel::durable && marks_.state == BrokerState::running && end > before) {
    last->file().sync();
  }
  // An end beyond the damage makes a reader meet it, after all that comes before.
  if (tail_.kind == LogEndKind::damaged) end = std::max(end + 1, marks_.flushed.value_or(end));
  const Offset start = std::max(log_start, folder().segments().front().base);
  stored_ = {start, std::max(start, end)};
}

void BrokerLog::find_stable() {
  const bool marks_are_exact =
      marks_.state == BrokerState::stopped && marks_.flushed == stored_.end;
  replicated_ = marks_are_exact ? marks_.replicated.value_or(stored_.end) : stored_.end;
  replicated_ = std::clamp(replicated_, stored_.begin, stored_.end);
  stable_ = replicated_;
  if (folder().segments().empty() || at_open_ == AtOpenTransaction::skip) return;
  const OffsetRange range{folder().segments().front().base, replicated_};
  if (open_.at < range.begin || open_.at > range.end) {
    open_ = OpenTransactions::from_snapshot(folder(), range);
  }
  try {
    BrokerWalk walk(*this, folder(), open_.at);
    open_.advance(walk, replicated_);
    stable_ = std::max(stored_.begin, open_.earliest());
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::not_found) return refresh();  // retention has just run
    // A cursor stops at this damage, or at the first transaction that it leaves in doubt.
    if (error.kind() != ErrorKind::damaged) throw;
  }
}

void BrokerLog::report_held_back(Reporter& reporter) const {
  if (stable_ < replicated_) {
    reporter.note(format("a transaction is open in {}, so offsets {} to {} are held back",
                         describe(), stable_, stored_.end - 1));
  } else if (replicated_ < stored_.end) {
    reporter.note(format("offsets {} to {} of {} are held back, as they were not yet replicated",
                         replicated_, stored_.end - 1, describe()));
  }
}

void BrokerLog::report_left_out(Reporter& reporter) const {
  if (const auto warning = tiered_storage_warning(place_, marks_)) reporter.warn(*warning);
  if (tail_.kind == LogEndKind::torn && marks_.state != BrokerState::running) {
    reporter.warn(format("{} ends in an unfinished batch at byte {}, which was left out",
                         tail_.place.file, tail_.place.position));
  }
}

std::unique_ptr<BatchCursor> BrokerLog::open_batches(Offset from) {
  return std::make_unique<Cursor>(*this, from);
}

// A .timeindex has only greatest times, so it can rule out the front of a segment and no more.
std::vector<OffsetRange> BrokerLog::narrow(OffsetRange range, TimeRange times) {
  if (times.begin == Timestamp::min()) return {range};
  std::vector<OffsetRange> ranges;
  while (!range.empty()) {
    const std::optional<BrokerSegmentName> name = folder().segment_at(range.begin);
    const std::optional<BrokerSegmentName> next = folder().segment_after(range.begin);
    OffsetRange part{range.begin, next ? std::min(next->base, range.end) : range.end};
    range.begin = part.end;
    if (const auto segment = name ? BrokerSegment::open(*name) : std::nullopt) {
      part.begin = std::max(part.begin, segment->end_of_earlier(times.begin));
    }
    append_range(ranges, part);
  }
  return ranges;
}

std::optional<std::string> tiered_storage_warning(const BrokerPartitionPaths& place,
                                                  const BrokerMarks& marks) {
  if (!marks.log_start || place.folder.segments().empty()) return std::nullopt;
  const OffsetRange remote{*marks.log_start, place.folder.segments().front().base};
  if (remote.empty() || !place.root->is_first_warning_for(place.topic)) return std::nullopt;
  return format(
      "the log of {} starts before its segments do: partition {} has no file for {}; if the topic "
      "has tiered storage, that history is in the remote store, and only a running broker serves "
      "it",
      quote(place.topic), place.id, format_offsets(remote));
}

}  // namespace bark
