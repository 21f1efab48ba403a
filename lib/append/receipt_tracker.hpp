#pragma once

#include <deque>
#include <map>
#include <vector>

#include "append/sink.hpp"
#include "record/batch_view.hpp"

namespace bark {

// Matches the records that were added to a sink with the offsets of their batches. A sink with
// several topics numbers them from 0. on_stored() may run on another thread beside expect().
class ReceiptTracker {
 public:
  enum class Visibility { shown, hidden };

  void expect(std::size_t topic, PartitionId partition, Visibility visibility = Visibility::shown) {
    const std::int32_t key = key_of(topic, partition);
    awaiting_.push_back(visibility == Visibility::shown ? key : ~key);
  }
  void on_stored(std::size_t topic, PartitionId partition, BatchView batch) {
    stored_[key_of(topic, partition)].push_back({batch.base_offset(), batch.end_offset()});
  }
  // Call after a sync. It makes receipts up to the first record that is not stored.
  void on_synced();
  [[nodiscard]] std::vector<Receipt> take() { return std::exchange(receipts_, {}); }

 private:
  static std::int32_t key_of(std::size_t topic, PartitionId partition) {
    return partition * static_cast<std::int32_t>(max_sink_topics) +
           static_cast<std::int32_t>(topic);
  }

  std::deque<std::int32_t> awaiting_;  // each record's key; complemented if it is hidden
  std::map<std::int32_t, std::deque<OffsetRange>> stored_;
  std::vector<Receipt> receipts_;
};

}  // namespace bark
