#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/limits.hpp"
#include "fs/file.hpp"
#include "record/tally.hpp"
#include "segment/batch_scanner.hpp"
#include "segment/names.hpp"

// A segment's .summary file is a sparse index with running totals. It has one fixed-size row for
// each interval of about 256 KiB. A row's checksum also covers the segment's base offset and the
// row's number. The file is only a cache: a row that fails its checksum is treated as absent.
namespace bark {

// This is a little under the usual batch size of 256 KiB, so that each such batch gets a row.
inline constexpr std::int64_t row_interval_bytes = 240 * kib;

// A boundary between batches, with the tally of the segment's records before it.
struct SegmentPoint {
  FilePosition position;
  Offset offset;
  Tally tally;

  // Advances past the batch that starts here.
  void pass(BatchView batch, const Tally& of_batch) {
    position = position + std::ssize(batch.bytes());
    offset = batch.end_offset();
    tally.add(of_batch);
  }
  friend bool operator==(const SegmentPoint&, const SegmentPoint&) = default;
};

// One interval of a segment. It begins where the previous row ends.
struct SummaryRow {
  SegmentPoint end;
  TimeSpan times;  // of this interval alone

  friend bool operator==(const SummaryRow&, const SummaryRow&) = default;
};

// The state that is needed to continue a segment and its summary without scanning them.
struct SegmentProgress {
  SegmentPoint end;
  std::int64_t rows = 0;
  FilePosition interval_start;  // of the interval that has no row yet
  TimeSpan interval_times;

  [[nodiscard]] static SegmentProgress empty(Offset base) { return {.end = {.offset = base}}; }

  // Counts one more batch. If that completes an interval, returns its row, numbered rows - 1.
  std::optional<SummaryRow> add(BatchView batch, const Tally& tally);
  // Ends the current interval and returns its row, unless the interval is empty.
  std::optional<SummaryRow> close_interval();

  // Counts the file's valid batches from `end` up to `limit`, and appends their rows to `new_rows`.
  // Returns the scanner, which knows why it stopped.
  BatchScanner scan(const ByteSource& file, std::vector<SummaryRow>& new_rows,
                    FilePosition limit = FilePosition::max(),
                    const std::function<void(BatchView)>& on_batch = {});
};

// Lists the fields for a WireWriter or a WireReader.
template <class Wire, class Point>
void wire_point(Wire& wire, Point& point) {
  wire(point.position, point.offset, point.tally.records, point.tally.tombstones,
       point.tally.times.least, point.tally.times.greatest);
}

inline constexpr std::int64_t summary_row_bytes = 68;

[[nodiscard]] std::optional<SummaryRow> decode_row(std::string_view bytes, Offset base,
                                                   std::int64_t index);

[[nodiscard]] std::optional<SummaryRow> read_row(const File& summary, Offset base,
                                                 std::int64_t index);
// Reads up to `max_rows` rows, and stops at the first bad one.
[[nodiscard]] std::vector<SummaryRow> read_rows(const File& summary, Offset base,
                                                std::int64_t max_rows);
void write_rows(File& summary, Offset base, std::int64_t first_index,
                std::span<const SummaryRow> rows);

// Replaces a segment's summary with these rows, durably.
void replace_summary(const SegmentName& name, std::span<const SummaryRow> rows);

// Rebuilds the active segment's summary from its valid batches, without the incomplete interval.
void rebuild_active_summary(const SegmentName& name);

// Rebuilds a closed segment's summary, unless all of its rows are intact and they reach the
// segment's end. Returns true if it rebuilt the summary.
bool repair_closed_summary(const SegmentName& name);

}  // namespace bark
