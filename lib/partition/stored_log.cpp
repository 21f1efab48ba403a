#include "partition/stored_log.hpp"

#include <thread>

namespace bark {

class StoredLog::Cursor final : public BatchCursor {
 public:
  Cursor(const StoredLog& log, Offset from)
      : log_(log), chain_(log.paths_, log.log_end_, log.state_), offset_(from) {}

  std::optional<BatchView> next(Offset end) override {
    if (end > std::exchange(end_, end) && scanner_) scanner_->forget_read_ahead();
    try {
      while (offset_ < end) {
        if (!scanner_) open_segment();
        if (const std::optional<BatchView> batch = scan()) return BatchView(batch->bytes());
      }
    } catch (const Error& error) {
      throw log_.paths_.with_remedy(error);
    }
    return std::nullopt;
  }

  [[nodiscard]] BatchLocation location_of(BatchView batch) const override {
    return scanner_->location_of(batch);
  }

 private:
  void open_segment() {
    if (segment_) warn_if_tombstones_dropped();
    segment_ = std::make_unique<Segment>(log_.next_segment(chain_, offset_));
    const SegmentPoint start = segment_->point_before(offset_);
    scanner_ = std::make_unique<BatchScanner>(segment_->file(), start.position, start.offset);
    at_hint_ = start.position.value > 0;
  }

  // Returns nullopt if the batch lies before the start, or if the scanner was replaced or reset.
  [[gnu::always_inline]] std::optional<BatchView> scan() {
    const std::optional<BatchView> batch = scanner_->next();
    const bool at_hint = std::exchange(at_hint_, false);
    if (batch) {
      if (batch->end_offset() <= offset_) return std::nullopt;
      offset_ = batch->end_offset();
    } else if (scanner_->end() == ScanEnd::clean) {
      scanner_.reset();
    } else if (at_hint) {
      // Either the summary or the batch is wrong. A scan from the start shows which.
      *scanner_ = BatchScanner(segment_->file(), {}, segment_->base());
    } else {
      throw scanner_->damage();
    }
    return batch;
  }

  void warn_if_tombstones_dropped() {
    const Offset before = chain_.state().dropped_tombstone;
    chain_.reload_state();
    const Offset now = chain_.state().dropped_tombstone;
    if (now != before && now >= offset_)
      log_.paths_.reporter().warn(log_.missed_delete_warning(offset_));
  }

  const StoredLog& log_;
  SegmentChain chain_;
  Offset offset_;
  Offset end_;
  std::unique_ptr<Segment> segment_;
  std::unique_ptr<BatchScanner> scanner_;
  bool at_hint_ = false;
};

StoredLog::StoredLog(PartitionPaths paths, ReadLevel level)
    : BatchLog(paths.topic, paths.id), paths_(std::move(paths)), level_(level) {
  StoredLog::refresh();
}

OffsetRange StoredLog::bounds() const {
  return {state_.log_start, std::max(state_.log_start, end_)};
}

void StoredLog::refresh() {
  // Loading the state first guarantees that the start is not past the end.
  state_ = load_state(paths_);
  log_end_ = find_tail(paths_);
  if (level_ == ReadLevel::durable && !log_end_.damage) return make_durable();
  end_ = log_end_.end();
}

void StoredLog::make_durable() {
  end_ = std::max(end_, log_end_.head.synced.end.offset);
  if (end_ >= log_end_.end()) return;
  if (log_end_.head.failed_sync) {
    if (std::exchange(warned_of_failed_sync_, true)) return;
    return paths_.reporter().warn(
        format("records of {} from offset {} are held back, since their sync failed", describe(),
               end_) +
        hint(Hint::sync_failed, topic()));
  }
  // A writer that has just written is probably about to sync, and that sync serves all readers.
  constexpr std::int64_t recent_ms = 20;
  for (int polls = paths_.context().now() - log_end_.file.modified < recent_ms ? 8 : 0; polls > 0;
       --polls) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    const std::optional<EndCheckpoint> checkpoint = load_head(paths_);
    if (checkpoint && checkpoint->synced.end.offset >= log_end_.end()) end_ = log_end_.end();
    if (end_ == log_end_.end()) return;
  }
  try {
    // If the file was removed or replaced, it had been closed, and so synced.
    const auto file =
        File::open_if_exists(log_path(paths_.folder, log_end_.head.segment), Access::read);
    if (file) file->sync();
  } catch (const Error& error) {
    if (error.system_code() != EROFS && error.system_code() != EINVAL) throw;  // read-only media
  }
  end_ = log_end_.end();
}

std::vector<OffsetRange> StoredLog::lost_within(OffsetRange range) const {
  std::vector<OffsetRange> parts;
  for (const OffsetRange lost : state_.lost) {
    append_range(parts, {std::max(lost.begin, range.begin), std::min(lost.end, range.end)});
  }
  return parts;
}

void StoredLog::warn_of_lost(OffsetRange range) {
  for (const OffsetRange lost : state_.lost) {
    const bool overlaps = std::max(lost.begin, range.begin) < std::min(lost.end, range.end);
    if (!overlaps || !warned_of_lost_.insert(lost.begin).second) continue;
    paths_.reporter().warn(format("{} lacks {}: a mirror skipped them, or repair gave them up",
                                  describe(), format_offsets(lost)));
  }
}

std::unique_ptr<BatchCursor> StoredLog::open_batches(Offset from) {
  return std::make_unique<Cursor>(*this, from);
}

Segment StoredLog::next_segment(SegmentChain& chain, Offset offset) const {
  if (std::optional<Segment> segment = chain.next(offset)) return std::move(*segment);
  const Offset start = chain.state().log_start;
  throw out_of_range(offset, {start, std::max(start, find_tail(paths_).end())});
}

void StoredLog::for_each_segment(OffsetRange range,
                                 const std::function<void(const Segment&, OffsetRange)>& visit,
                                 const std::function<bool(const SegmentTotals&)>& visit_totals) {
  if (log_end_.damage && range.end > log_end_.head.segment) throw Error(*log_end_.damage);
  SegmentChain chain(paths_, log_end_, state_);
  try {
    while (!range.empty()) {
      const std::optional<SegmentTotals> totals =
          visit_totals ? chain.peek(range.begin) : std::nullopt;
      if (totals && totals->end.offset <= range.end && visit_totals(*totals)) {
        range.begin = totals->end.offset;
        continue;
      }
      const Segment segment = next_segment(chain, range.begin);
      const OffsetRange part{range.begin, std::min(segment.end().offset, range.end)};
      if (part.empty()) continue;
      visit(segment, part);
      range.begin = part.end;
    }
  } catch (const Error& error) {
    throw paths_.with_remedy(error);
  }
}

RecordCount StoredLog::count(OffsetRange range) {
  RecordCount count;
  const auto add = [&](const Tally& before, const Tally& through) {
    count.records += through.records - before.records;
    count.tombstones += through.tombstones - before.tombstones;
    return true;
  };
  for_each_segment(
      range,
      [&](const Segment& segment, OffsetRange part) {
        add(segment.tally_before(part.begin), segment.tally_before(part.end));
      },
      [&](const SegmentTotals& totals) { return add({}, totals.end.tally); });
  return count;
}

std::vector<OffsetRange> StoredLog::narrow(OffsetRange range, TimeRange times) {
  std::vector<OffsetRange> ranges;
  Offset reached = range.begin;
  // Returns false if only some of the part's records are in `times`.
  const auto add_if_uniform = [&](OffsetRange part, TimeSpan all) {
    const bool is_inside = times.contains(all.least) && times.contains(all.greatest);
    if (all.overlaps(times) && !is_inside) return false;
    if (all.overlaps(times)) append_range(ranges, part);
    reached = part.end;
    return true;
  };
  const auto add_matching_rows = [&](const Segment& segment, OffsetRange part) {
    if (add_if_uniform(part, segment.end().tally.times)) return;
    Offset begin = part.begin;
    for (const SummaryRow& row : segment.rows()) {
      if (row.times.overlaps(times))
        append_range(ranges, {begin, std::min(row.end.offset, part.end)});
      begin = std::max(begin, row.end.offset);
    }
    reached = part.end;
  };
  try {
    for_each_segment(range, add_matching_rows, [&](const SegmentTotals& totals) {
      return add_if_uniform({totals.base, totals.end.offset}, totals.end.tally.times);
    });
  } catch (const Error& error) {
    // The reader will get this error too, after it has returned the records before it.
    if (error.kind() != ErrorKind::damaged && error.kind() != ErrorKind::not_found) throw;
    append_range(ranges, {reached, range.end});
  }
  return ranges;
}

}  // namespace bark
