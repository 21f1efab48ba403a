#include "append/receipt_tracker.hpp"

namespace bark {

void ReceiptTracker::on_synced() {
  for (; !awaiting_.empty(); awaiting_.pop_front()) {
    const bool is_shown = awaiting_.front() >= 0;
    const std::int32_t key = is_shown ? awaiting_.front() : ~awaiting_.front();
    std::deque<OffsetRange>& ranges = stored_[key];
    if (ranges.empty()) break;
    OffsetRange& range = ranges.front();
    if (is_shown)
      receipts_.push_back({key / static_cast<PartitionId>(max_sink_topics), range.begin});
    range.begin = range.begin + 1;
    if (range.empty()) ranges.pop_front();
  }
}

}  // namespace bark
