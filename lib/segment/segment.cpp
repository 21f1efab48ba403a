#include "segment/segment.hpp"

#include "fs/folder.hpp"
#include "record/record_decoder.hpp"
#include "segment/names.hpp"
#include "segment/summary.hpp"

namespace bark {
namespace {

// The totals in the last of the rows, if that reaches the end of a segment of that size.
std::optional<SegmentPoint> summarised_end(const File& summary, Offset base, std::int64_t rows,
                                           std::int64_t size) {
  const std::optional<SummaryRow> last =
      rows > 0 ? read_row(summary, base, rows - 1) : std::nullopt;
  if (!last || last->end.position.value != size) return std::nullopt;
  return last->end;
}

}  // namespace

std::optional<SegmentTotals> read_totals(const Path& folder, Offset base) {
  Path file = log_path(folder, base);
  const std::optional<FileStatus> status = status_of(file);
  const auto summary = status ? File::open_if_readable(summary_path(folder, base)) : std::nullopt;
  if (!status || !summary) return std::nullopt;
  const std::int64_t rows =
      status->size <= row_interval_bytes ? 1 : summary->status().size / summary_row_bytes;
  const std::optional<SegmentPoint> end = summarised_end(*summary, base, rows, status->size);
  if (!end) return std::nullopt;
  return SegmentTotals{std::move(file), base, *end, status->modified};
}

std::optional<Segment> Segment::open(const Path& folder, Offset base, const ActiveExtent* active) {
  std::optional<File> file = File::open_if_exists(log_path(folder, base), Access::read);
  if (!file) return std::nullopt;
  Segment segment(std::move(*file), base);
  segment.summary_ = File::open_if_readable(summary_path(folder, base));
  segment.status_ = segment.file_.status();
  // A rewrite unlinks the summary before it replaces the segment. So if the segment still has its
  // name now, the summary that we opened after it is its own.
  if (segment.summary_ && segment.status_.is_linked) {
    segment.row_count_ = segment.summary_->status().size / summary_row_bytes;
  }
  if (active != nullptr && active->file == segment.status_.id) {
    segment.active_ = active->progress;
    segment.end_ = active->progress.end;
    segment.row_count_ = std::min(segment.row_count_, active->trusted_rows);
  }
  return segment;
}

const SegmentPoint& Segment::end() const {
  if (!end_) end_ = find_end();
  return *end_;
}

SegmentPoint Segment::find_end() const {
  if (summary_) {
    if (const auto end = summarised_end(*summary_, base_, row_count_, status_.size)) return *end;
  }
  const std::vector<SummaryRow> all = rows();
  return all.empty() ? SegmentPoint{.offset = base_} : all.back().end;
}

SegmentPoint Segment::point_before(Offset offset) const {
  if (end_ && offset >= end_->offset) return *end_;
  SegmentPoint best{.offset = base_};
  if (!summary_ || offset <= base_) return best;
  for (std::int64_t low = 0, high = row_count_; low < high;) {
    const std::int64_t middle = low + (high - low) / 2;
    const std::optional<SummaryRow> row = read_row(*summary_, base_, middle);
    if (row && row->end.offset <= offset && row->end.position.value <= status_.size) {
      best = row->end;
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return best;
}

Tally Segment::tally_before(Offset offset) const {
  const SegmentPoint start = point_before(offset);
  Tally tally = start.tally;
  BatchScanner scanner(file_, start.position, start.offset);
  RecordDecoder decoder;
  while (scanner.offset() < offset) {
    const std::optional<BatchView> batch = scanner.next();
    if (!batch && scanner.end() == ScanEnd::clean) break;
    if (!batch) throw damage_at(scanner.location(), scanner.problem());
    try {
      tally.add(decoder.tally(*batch, offset));
    } catch (const Error& error) {
      throw located(error, scanner.place_of(*batch));
    }
  }
  return tally;
}

std::vector<SummaryRow> Segment::rows() const {
  const FilePosition limit = active_ ? active_->end.position : FilePosition{status_.size};
  std::vector<SummaryRow> rows;
  if (summary_) rows = read_rows(*summary_, base_, row_count_);
  while (!rows.empty() && rows.back().end.position > limit) rows.pop_back();

  SegmentProgress progress = SegmentProgress::empty(base_);
  if (!rows.empty()) progress = {rows.back().end, std::ssize(rows), rows.back().end.position};
  if (active_ && active_->interval_start == progress.end.position) progress = *active_;
  const BatchScanner scanner = progress.scan(file_, rows, limit);
  if (progress.end.position < limit) {
    const bool cut = scanner.end() == ScanEnd::clean;
    throw damage_at(scanner.location(), cut ? "the file ends too soon" : scanner.problem());
  }
  if (const std::optional<SummaryRow> last = progress.close_interval()) rows.push_back(*last);
  return rows;
}

}  // namespace bark
