#pragma once

#include <atomic>
#include <thread>

#include "filter/filter.hpp"
#include "partition/partition_log.hpp"
#include "record/record_store.hpp"

namespace bark {

// Filters a range of a log on a thread of its own, while its owner reads what comes before. It
// gives up early, with no error, if it has found too much to keep or if anything goes wrong: the
// owner then reads on from there, and meets any fault itself. The log must not be refreshed while
// it lives.
class BackgroundScan {
 public:
  // `on_obstacle` is called on the scout's thread.
  BackgroundScan(PartitionLog& log, const Filter& filter, Filter::OnObstacle on_obstacle,
                 OffsetRange range);
  BackgroundScan(const BackgroundScan&) = delete;
  BackgroundScan& operator=(const BackgroundScan&) = delete;
  ~BackgroundScan() { called_off_ = true; }

  [[nodiscard]] Offset begin() const { return begin_; }

  // Waits for it to end. The records last as long as the scout.
  [[nodiscard]] std::span<Record> findings();
  // After findings(): they are all the matches from begin() up to here.
  [[nodiscard]] Offset reached() const { return reached_; }

 private:
  void search(PartitionLog& log, const Filter& filter, Offset end);

  Filter::OnObstacle on_obstacle_;
  Offset begin_;
  Offset reached_;
  RecordStore found_;
  std::atomic<bool> called_off_ = false;
  std::jthread thread_;
};

}  // namespace bark
