#include "foreign/broker_log.hpp"

#include <algorithm>

#include "base/quote.hpp"
#include "fs/folder.hpp"
#include "segment/names.hpp"

namespace bark {

LogEndKind classify_log_end(const BrokerSegment& last, const BatchScanner& stopped,
                            const BrokerCheckpoints& checkpoints) {
  const FilePosition position = stopped.position();
  const bool is_clean = stopped.end() == ScanEnd::clean;
  if (!is_clean) last.throw_if_old_format(position);
  if (stopped.offset() < checkpoints.recovery_point) return LogEndKind::damaged;
  if (is_clean || last.has_zeros_at(position)) return LogEndKind::whole;
  const bool was_whole =
      stopped.offset() < checkpoints.high_watermark || last.find_batch_after(position);
  // A running broker may have finished this batch, and written more, since the scan.
  BatchScanner again(last.file(), position, stopped.offset(), OffsetRule::ascending);
  return was_whole && !again.next() ? LogEndKind::damaged : LogEndKind::torn;
}

class BrokerLog::Cursor final : public BatchCursor {
 public:
  Cursor(BrokerLog& log, Offset from)
      : log_(log), batches_(log, log.folder(), from), transactions_(log, log.folder()) {
    if (from < log.stored_.begin) throw log.out_of_range(from, log.bounds());
  }

  std::optional<BatchView> next(Offset end) override {
    while (const std::optional<BatchView> batch = batches_.next(end)) {
      if (batch->record_count() == 0) continue;
      const BatchFate status = transactions_.resolve(*batch, log_.high_watermark_);
      if (status == BatchFate::plain || status == BatchFate::committed) return batch;
      if (status != BatchFate::open || log_.at_open_ == AtOpenTransaction::skip) continue;
      throw damage_at(location_of(*batch),
                      "the marker that ended the batch's transaction is missing");
    }
    return std::nullopt;
  }

  [[nodiscard]] BatchLocation location_of(BatchView batch) const override {
    return batches_.location_of(batch);
  }

 private:
  BrokerLog& log_;
  BrokerCursor batches_;
  TransactionResolver transactions_;
};

BrokerLog::BrokerLog(BrokerPartitionPaths paths, ReadLevel level, Reporter* reporter,
                     AtOpenTransaction at_open)
    : BatchLog(paths.topic, paths.id), paths_(std::move(paths)), level_(level), at_open_(at_open) {
  BrokerLog::refresh();
  if (reporter == nullptr) return;
  // refresh() reports nothing, since a running broker opens and closes transactions all the time.
  note_held_back();
  warn_of_omissions();
}

void BrokerLog::refresh() {
  const std::string id = read_broker_topic_id(folder().path());
  if ((!topic_id_.empty() && id != topic_id_) || !exists(folder().path())) {
    throw broker_partition_deleted(*this, folder().path());
  }
  topic_id_ = id;
  checkpoints_ = paths_.checkpoints();
  const Offset previous_stable = last_stable_;
  find_stored();
  find_stable();
  if (last_stable_ < previous_stable && stored_.end < previous_stable) {
    fail(ErrorKind::not_found, "the broker has cut {} back from offset {} to {}; read it again",
         describe(), previous_stable, stored_.end);
  }
}

// Continues the previous scan if it can, and returns the log end offset.
Offset BrokerLog::scan_last_segment(const BrokerSegment& last) {
  const FileStatus status = last.file().status();
  // The file may have shrunk: a replica truncates its log when it follows a new leader.
  const bool continues = last_file_ == status.id && log_end_.file == last.file().path() &&
                         log_end_.position.value <= status.size;
  BatchScanner scanner = continues ? BatchScanner(last.file(), log_end_.position, log_end_.offset,
                                                  OffsetRule::ascending)
                                   : last.scan_near(Offset::max());
  while (scanner.next()) {
  }
  end_kind_ = classify_log_end(last, scanner, checkpoints_);
  // A single file may not be the last segment, so only a truncated batch counts as torn.
  if (folder().is_one_file() && end_kind_ == LogEndKind::torn &&
      scanner.end() == ScanEnd::invalid) {
    end_kind_ = LogEndKind::damaged;
  }
  last_file_ = status.id;
  log_end_ = scanner.location();
  return log_end_.offset;
}

void BrokerLog::find_stored() {
  folder().list();
  std::optional<BrokerSegment> last;
  while (!last && !folder().segments().empty()) last = folder().open(folder().segments().back());
  const Offset log_start = checkpoints_.log_start.value_or(Offset{});
  if (!last) {
    // Reading these offsets then fails, with an error that says that the segments are missing.
    stored_ = {log_start, std::max(log_start, checkpoints_.highest())};
    return;
  }
  const Offset before = log_end_.offset;
  Offset end = scan_last_segment(*last);
  if (level_ == ReadLevel::durable && checkpoints_.state == BrokerState::running && end > before) {
    last->file().sync();
  }
  // Put the end past the damage, so that a reader gets all earlier records and then the error.
  if (end_kind_ == LogEndKind::damaged)
    end = std::max(end + 1, checkpoints_.recovery_point.value_or(end));
  const Offset start = std::max(log_start, folder().segments().front().base);
  stored_ = {start, std::max(start, end)};
}

void BrokerLog::find_stable() {
  const bool checkpoints_are_exact =
      checkpoints_.state == BrokerState::stopped && checkpoints_.recovery_point == stored_.end;
  high_watermark_ =
      checkpoints_are_exact ? checkpoints_.high_watermark.value_or(stored_.end) : stored_.end;
  high_watermark_ = std::clamp(high_watermark_, stored_.begin, stored_.end);
  last_stable_ = high_watermark_;
  if (folder().segments().empty() || at_open_ == AtOpenTransaction::skip) return;
  const OffsetRange range{folder().segments().front().base, high_watermark_};
  if (open_.at < range.begin || open_.at > range.end) {
    open_ = OpenTransactions::from_snapshot(folder(), range);
  }
  try {
    BrokerCursor batches(*this, folder(), open_.at);
    open_.advance(batches, high_watermark_);
    last_stable_ = std::max(stored_.begin, open_.earliest());
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::not_found) return refresh();  // retention has just run
    // A cursor will stop at this damage, or at the first transaction whose marker it hides.
    if (error.kind() != ErrorKind::damaged) throw;
  }
}

void BrokerLog::note_held_back() const {
  if (last_stable_ < high_watermark_) {
    paths_.reporter().note(format("a transaction is open in {}, so offsets {} to {} are held back",
                                  describe(), last_stable_, stored_.end - 1));
  } else if (high_watermark_ < stored_.end) {
    paths_.reporter().note(
        format("offsets {} to {} of {} are held back, as they were not yet replicated",
               high_watermark_, stored_.end - 1, describe()));
  }
}

void BrokerLog::warn_of_omissions() const {
  warn_of_tiered_storage(paths_, checkpoints_);
  if (end_kind_ == LogEndKind::torn && checkpoints_.state != BrokerState::running) {
    paths_.reporter().warn(format("{} ends in an unfinished batch at byte {}, which was left out",
                                  log_end_.file, log_end_.position));
  }
}

std::unique_ptr<BatchCursor> BrokerLog::open_batches(Offset from) {
  return std::make_unique<Cursor>(*this, from);
}

// A .timeindex holds only running maxima, so it can exclude only the start of a segment.
std::vector<OffsetRange> BrokerLog::narrow(OffsetRange range, TimeRange times) {
  if (times.begin == Timestamp::min()) return {range};
  std::vector<OffsetRange> ranges;
  while (!range.empty()) {
    const std::optional<BrokerSegmentName> name = folder().segment_at(range.begin);
    const std::optional<BrokerSegmentName> next = folder().segment_after(range.begin);
    OffsetRange part{range.begin, next ? std::min(next->base, range.end) : range.end};
    range.begin = part.end;
    if (const auto segment = name ? BrokerSegment::open(*name) : std::nullopt) {
      part.begin = std::max(part.begin, segment->skip_before_time(times.begin));
    }
    append_range(ranges, part);
  }
  return ranges;
}

void warn_of_tiered_storage(const BrokerPartitionPaths& paths,
                            const BrokerCheckpoints& checkpoints) {
  if (!checkpoints.log_start || paths.folder.segments().empty()) return;
  const OffsetRange remote{*checkpoints.log_start, paths.folder.segments().front().base};
  if (remote.empty() || !paths.root->is_first_warning_for(paths.topic)) return;
  paths.reporter().warn(format(
      "the log of {} starts before its segments do: partition {} has no file for {}; if the topic "
      "has tiered storage, that history is in the remote store, and only a running broker serves "
      "it",
      quote(paths.topic), paths.id, format_offsets(remote)));
}

}  // namespace bark
