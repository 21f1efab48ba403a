#include "foreign/broker_cursor.hpp"

#include "fs/folder.hpp"
#include "segment/names.hpp"

namespace bark {

Error broker_partition_deleted(const PartitionLog& log, const Path& folder) {
  return {ErrorKind::not_found,
          format("{} was deleted or moved from {} while in use", log.describe(), folder.parent())};
}

std::optional<BatchView> BrokerCursor::next(Offset end) {
  if (end > std::exchange(end_, end) && scanner_) scanner_->forget_read_ahead();
  while (!next_ && offset_ < end) {
    if (scanner_) {
      scan();
    } else {
      open_segment();
    }
  }
  if (!next_ || std::max(offset_, next_->base_offset()) >= end) return std::nullopt;
  offset_ = next_->end_offset();
  return std::exchange(next_, std::nullopt);
}

void BrokerCursor::open_segment() {
  if (folder_.segments().empty()) {
    if (!exists(folder_.path())) throw broker_partition_deleted(log_, folder_.path());
    fail(ErrorKind::damaged, "{} has no segment, so {} cannot be read; restore its .log files",
         folder_.path(), format_offsets({offset_, end_}));
  }
  const std::optional<BrokerSegmentName> name = folder_.segment_at(offset_);
  if (!name) {
    const Offset start = folder_.segments().front().base;
    throw log_.out_of_range(offset_, {start, std::max(start, log_.bounds().end)});
  }
  segment_ = folder_.open(*name);
  if (!segment_) return;
  scanner_ = segment_->scan_near(offset_);
  limit_ = next_base();
}

Offset BrokerCursor::next_base() const {
  const std::optional<BrokerSegmentName> next = folder_.segment_after(segment_->name().base);
  return next ? next->base : Offset::max();
}

void BrokerCursor::scan() {
  const Offset expected = scanner_->offset();
  const std::optional<BatchView> batch = scanner_->next();
  if (!batch) return leave_segment();
  check_offsets(*batch, expected);
  if (batch->end_offset() > offset_) next_ = batch;
}

// The CRC does not cover the base offset. If damage raised it, later records would be skipped.
void BrokerCursor::check_offsets(BatchView batch, Offset expected) {
  if (batch.end_offset() > limit_) {
    folder_.list();  // compaction may have merged the next segment into this one
    limit_ = next_base();
  }
  const bool overlaps =
      batch.end_offset() > limit_ ||
      (batch.base_offset() > expected &&
       segment_->batch_starts_within(scanner_->position(), {expected, batch.end_offset()}));
  if (!overlaps) return;
  throw damage_at({segment_->file().path(), location_of(batch).position, expected},
                  "the batch's offsets overlap those that come after it");
}

// A scan starts at an index entry, so it may meet damage before the requested offset.
bool BrokerCursor::skip_damage_before_start(const BatchLocation& damage) {
  const auto position =
      damage.offset < offset_ ? segment_->find_batch_after(damage.position) : std::nullopt;
  if (!position) return false;
  BatchScanner probe = segment_->scan_from(*position);
  const std::optional<BatchView> batch = probe.next();
  if (!batch || batch->base_offset() <= damage.offset || batch->base_offset() > offset_)
    return false;
  scanner_.emplace(segment_->file(), *position, batch->base_offset(), OffsetRule::ascending);
  return true;
}

void BrokerCursor::leave_segment() {
  const BatchLocation stop = scanner_->location();
  if (next_base() == Offset::max()) folder_.list();
  const Offset next = next_base();
  const bool is_padding = stop.offset >= next && segment_->has_zeros_at(stop.position);
  if (scanner_->end() != ScanEnd::clean && !is_padding) {
    segment_->throw_if_old_format(stop.position);
    if (skip_damage_before_start(stop)) return;
    throw damage_at(stop, scanner_->problem());
  }
  // If compaction has replaced this file, the new one may cover more offsets, so read that next.
  const std::optional<BrokerSegmentName> named = folder_.segment_at(offset_);
  const bool is_listed = named && named->base == segment_->name().base;
  const std::optional<BrokerSegment> now = is_listed ? folder_.open(*named) : std::nullopt;
  if (now && now->file().status().id == segment_->file().status().id) {
    if (next == Offset::max()) {
      throw damage_at(stop, format("the log ends here, though it once reached offset {}", end_));
    }
    offset_ = std::max(offset_, next);
  }
  scanner_.reset();
  segment_.reset();
}

}  // namespace bark
