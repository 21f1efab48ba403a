#include "segment/progress.hpp"

#include "record/record_decoder.hpp"

namespace bark {

std::optional<SummaryRow> SegmentProgress::add(BatchView batch, const Tally& tally) {
  end.pass(batch, tally);
  stretch_times.add(tally.times);
  return end.position - stretch_start >= stretch_bytes ? close_stretch() : std::nullopt;
}

std::optional<SummaryRow> SegmentProgress::close_stretch() {
  if (stretch_start == end.position) return std::nullopt;
  ++rows;
  stretch_start = end.position;
  return SummaryRow{end, std::exchange(stretch_times, {})};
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
