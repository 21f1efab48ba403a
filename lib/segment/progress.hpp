#pragma once

#include <optional>
#include <vector>

#include "base/limits.hpp"
#include "record/tally.hpp"
#include "segment/batch_scanner.hpp"

namespace bark {

// Somewhat under the usual batch of 256 KiB, so that each of those gets a row of its own.
inline constexpr std::int64_t row_interval_bytes = 240 * kib;

// A boundary between batches, with the tally of all that its segment holds before it.
struct SegmentPoint {
  FilePosition position;
  Offset offset;
  Tally tally;

  // Moves to the end of the batch that starts here.
  void pass(BatchView batch, const Tally& of_batch) {
    position = position + std::ssize(batch.bytes());
    offset = batch.end_offset();
    tally.add(of_batch);
  }
  friend bool operator==(const SegmentPoint&, const SegmentPoint&) = default;
};

// One stretch of a segment. It begins where the row before it ends.
struct SummaryRow {
  SegmentPoint end;
  TimeSpan times;  // of this stretch alone

  friend bool operator==(const SummaryRow&, const SummaryRow&) = default;
};

// How far a segment has come: enough to go on appending to it and to its summary with no scan.
struct SegmentProgress {
  SegmentPoint end;
  std::int64_t rows = 0;
  FilePosition interval_start;  // the stretch that has no row yet
  TimeSpan interval_times;

  [[nodiscard]] static SegmentProgress empty(Offset base) { return {.end = {.offset = base}}; }

  // Counts one more batch. Gives a row, which is then number rows - 1, about each 256 KiB.
  std::optional<SummaryRow> add(BatchView batch, const Tally& tally);
  // Gives the row for what has none yet, if there is any such thing.
  std::optional<SummaryRow> close_interval();

  // Counts the valid batches of the file from `end` on, short of `limit`, and adds their rows to
  // `new_rows`. Returns the spent scanner, which tells why it stopped.
  BatchScanner scan(const File& file, std::vector<SummaryRow>& new_rows,
                    FilePosition limit = FilePosition::max());
};

// Lists the fields for a WireWriter or a WireReader.
template <class Wire, class Point>
void wire_point(Wire& wire, Point& point) {
  wire(point.position, point.offset, point.tally.records, point.tally.tombstones,
       point.tally.times.least, point.tally.times.greatest);
}

}  // namespace bark
