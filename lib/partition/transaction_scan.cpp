#include "partition/transaction_scan.hpp"

#include "segment/salvage.hpp"
#include "segment/segment.hpp"

namespace bark {
namespace {

// Advances the start of `range` past the batches that it reads.
void scan_segment(const Segment& segment, OffsetRange& range, TransactionScan& scan) {
  const auto visit = [&](BatchView batch, const Tally&) {
    if (batch.end_offset() <= range.begin || batch.base_offset() >= range.end) return;
    range.begin = batch.end_offset();
    scan.found_any = scan.found_any || batch.is_transactional();
    const std::optional<EndedTransaction> ended = track_transactions(scan.open, batch);
    if (ended && ended->outcome == Outcome::abort) scan.aborted.push_back(*ended);
  };
  const SegmentEnd end{{segment.status().size}, segment.base(), EndKnown::at_least};
  // A power cut may have left summary rows for lost batches, so this does not seek with them.
  salvage(segment.file(), {.offset = segment.base()}, end, {visit, [](const BadSpan&) {}});
}

}  // namespace

TransactionScan scan_transactions(const std::function<std::vector<SegmentName>()>& list,
                                  OffsetRange range) {
  constexpr int max_listings = 100;
  TransactionScan scan;
  bool is_complete = false;
  for (int listing = 0; !is_complete && !range.empty() && listing < max_listings; ++listing) {
    const std::vector<SegmentName> names = list();
    is_complete = true;
    for (auto name = names.begin(); name != names.end() && is_complete; ++name) {
      const bool is_passed = name + 1 != names.end() && name[1].base <= range.begin;
      if (is_passed || name->base >= range.end) continue;
      const std::optional<Segment> segment = Segment::open(*name);
      if (segment) scan_segment(*segment, range, scan);
      is_complete = segment.has_value();
    }
  }
  return scan;
}

TransactionScan scan_transactions(const Path& folder, OffsetRange range) {
  const auto list = [&] {
    std::vector<SegmentName> names;
    for (const Offset base : list_segment_bases(folder)) names.push_back({folder, base});
    return names;
  };
  return scan_transactions(list, range);
}

}  // namespace bark
