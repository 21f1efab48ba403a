#include "partition/aborted_index.hpp"

#include <algorithm>

#include "codec/frame.hpp"
#include "fs/folder.hpp"
#include "partition/segment_chain.hpp"
#include "partition/transaction_scan.hpp"

namespace bark {
namespace {

constexpr FrameKind aborted_kind{"ABRT", 1};

}  // namespace

std::optional<AbortedIndex> AbortedIndex::load(const PartitionPaths& paths,
                                               const EndCheckpoint& checkpoint) {
  AbortedIndex index;
  if (!checkpoint.transactions) return index;
  const std::string bytes = read_file(paths.aborted()).value_or("");
  WireReader wire(open_frame(aborted_kind, bytes).value_or(""));
  wire(index.start_, index.last_end_);
  while (wire.ok() && !wire.rest().empty()) {
    std::int64_t producer_id = 0;
    OffsetRange offsets;
    wire(producer_id, offsets.begin, offsets.end);
    index.add(producer_id, offsets);
  }
  if (!wire.ok() || index.last_end_ < checkpoint.transactions->last_abort) return std::nullopt;
  return index;
}

AbortedIndex AbortedIndex::load_or_rebuild(const PartitionPaths& paths,
                                           const EndCheckpoint& checkpoint) {
  if (std::optional<AbortedIndex> stored = load(paths, checkpoint)) return std::move(*stored);
  AbortedIndex index;
  index.last_end_ = checkpoint.transactions->last_abort;
  const auto list = [&] { return list_live_segments(paths, load_state(paths)); };
  const TransactionScan scan = scan_transactions(list, {{}, checkpoint.written.end.offset});
  for (const EndedTransaction& each : scan.aborted) index.add(each.producer_id, each.offsets);
  return index;
}

void AbortedIndex::save(const PartitionPaths& paths) const {
  WireWriter wire;
  wire(start_, last_end_);
  for (const auto& [first, end] : ends_) wire(first.first, first.second, end);
  if (!exists(paths.aborted()))
    static_cast<void>(File(paths.aborted(), Access::ensure, paths.head()));
  replace_file(paths.aborted(), make_frame(aborted_kind, wire.bytes()));
}

void AbortedIndex::add(std::int64_t producer_id, OffsetRange offsets) {
  ends_[{producer_id, offsets.begin}] = offsets.end;
  last_end_ = std::max(last_end_, offsets.end);
}

void AbortedIndex::forget_before(Offset start) {
  if (std::erase_if(ends_, [&](const auto& entry) { return entry.second < start; }) > 0) {
    start_ = std::max(start_, start);
  }
}

bool AbortedIndex::contains(BatchView batch) const {
  if (!batch.is_transactional() || batch.is_control()) return false;
  const auto after = ends_.upper_bound({batch.producer().id, batch.base_offset()});
  if (after == ends_.begin()) return false;
  const auto& [first, end] = *std::prev(after);
  return first.first == batch.producer().id && batch.base_offset() < end;
}

std::vector<OffsetRange> AbortedIndex::spans_within(OffsetRange range) const {
  std::vector<OffsetRange> spans;
  for (const auto& [first, end] : ends_) {
    const OffsetRange part{std::max(first.second, range.begin), std::min(end, range.end)};
    if (!part.empty()) spans.push_back(part);
  }
  std::ranges::sort(spans, {}, &OffsetRange::begin);
  std::vector<OffsetRange> merged;
  for (const OffsetRange span : spans) {
    if (merged.empty() || merged.back().end < span.begin) merged.push_back(span);
    merged.back().end = std::max(merged.back().end, span.end);
  }
  return merged;
}

}  // namespace bark
