#include "segment/progress.hpp"

#include "record/record_decoder.hpp"

namespace bark {

std::optional<SummaryRow> SegmentProgress::add(BatchView batch, const Tally& tally) {
  end.pass(batch, tally);
  interval_times.add(tally.times);
  return end.position - interval_start >= row_interval_bytes ? close_interval() : std::nullopt;
}

std::optional<SummaryRow> SegmentProgress::close_interval() {
  if (interval_start == end.position) return std::nullopt;
  ++rows;
  interval_start = end.position;
  return SummaryRow{end, std::exchange(interval_times, {})};
}

BatchScanner SegmentProgress::scan(const File& file, std::vector<SummaryRow>& new_rows,
                                   FilePosition limit) {
  BatchScanner scanner(file, end.position, end.offset);
  RecordDecoder decoder;
  while (end.position < limit) {
    const std::optional<BatchView> batch = scanner.next();
    if (!batch) break;
    try {
      if (const auto row = add(*batch, decoder.tally(*batch))) new_rows.push_back(*row);
    } catch (const Error& error) {
      throw located(error, scanner.place_of(*batch));
    }
  }
  return scanner;
}

}  // namespace bark
