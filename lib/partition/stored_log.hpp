#pragma once

#include <functional>
#include <set>

#include "partition/batch_log.hpp"
#include "partition/segment_chain.hpp"

namespace bark {

// Reads one partition of ours. It takes no lock and needs no write permission.
//
// All that lies below the end of its bounds was whole when they were taken. So a cursor never has
// to judge an unfinished append: whatever stops it short of that end is damage.
class StoredLog final : public BatchLog {
 public:
  StoredLog(PartitionPaths paths, ReadLevel level);
  StoredLog(PartitionPaths p, ReadLevel l, Reporter&) : StoredLog(std::move(p), l) {}  // OLD
  [[nodiscard]] const PartitionPaths& place() const { return paths_; }                 // OLD
  [[nodiscard]] const LogEnd& tail() const { return log_end_; }                        // OLD

  [[nodiscard]] OffsetRange bounds() const override;
  void refresh() override;
  [[nodiscard]] std::unique_ptr<BatchCursor> open_batches(Offset from) override;
  [[nodiscard]] RecordCount count(OffsetRange range) override;
  [[nodiscard]] std::vector<OffsetRange> narrow(OffsetRange range, TimeRange times) override;
  [[nodiscard]] bool allows_parallel_cursors() const override { return true; }
  [[nodiscard]] Offset dropped_tombstone() const override { return state_.dropped_tombstone; }
  [[nodiscard]] std::vector<OffsetRange> lost_within(OffsetRange range) const override;
  void warn_of_lost(OffsetRange range) override;
  [[nodiscard]] std::int64_t rewrites() const override { return state_.rewrites; }

  // Visits the segments that hold `range`, in order, each with the part of the range that it holds.
  // One that lies wholly in the range may be offered to `skim` first, which says if that will do.
  void for_each_segment(OffsetRange range,
                        const std::function<void(const Segment&, OffsetRange)>& visit,
                        const std::function<bool(const SegmentTotals&)>& visit_totals = {});

  [[nodiscard]] const PartitionPaths& paths() const { return paths_; }
  // As of the last refresh.
  [[nodiscard]] const PartitionState& state() const { return state_; }
  [[nodiscard]] const LogEnd& log_end() const { return log_end_; }

 private:
  class Cursor;

  void make_durable();
  [[nodiscard]] Segment next_segment(SegmentChain& chain, Offset offset) const;

  PartitionPaths paths_;
  ReadLevel level_;
  PartitionState state_;
  LogEnd log_end_;
  Offset end_;
  std::set<Offset> warned_of_lost_;  // the first offsets of those ranges
  bool warned_of_failed_sync_ = false;
};

}  // namespace bark
