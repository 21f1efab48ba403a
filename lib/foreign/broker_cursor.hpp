#pragma once

#include "foreign/broker_folder.hpp"
#include "partition/batch_log.hpp"

namespace bark {

// Reads every batch of a broker's partition, including aborted and control batches. The broker may
// roll, compact and delete segments meanwhile. `log` and `folder` must outlive the cursor.
class BrokerCursor final : public BatchCursor {
 public:
  BrokerCursor(const PartitionLog& log, BrokerFolder& folder, Offset from)
      : log_(log), folder_(folder), offset_(from) {}

  [[nodiscard]] std::optional<BatchView> next(Offset end) override;
  [[nodiscard]] BatchLocation location_of(BatchView batch) const override {
    return scanner_->location_of(batch);
  }
  // All batches below this offset have been returned.
  [[nodiscard]] Offset offset() const { return offset_; }

 private:
  void open_segment();
  void scan();
  void check_offsets(BatchView batch, Offset expected);
  [[nodiscard]] bool skip_damage_before_start(const BatchLocation& damage);
  void leave_segment();
  [[nodiscard]] Offset next_base() const;

  const PartitionLog& log_;
  BrokerFolder& folder_;
  Offset offset_;
  Offset end_;
  Offset limit_;  // the next segment's base, when it was last looked up
  std::optional<BrokerSegment> segment_;
  std::optional<BatchScanner> scanner_;
  std::optional<BatchView> next_;  // scanned, but not yet returned
};

// The ErrorKind::not_found for a partition whose folder no longer exists.
[[nodiscard]] Error broker_partition_deleted(const PartitionLog& log, const Path& folder);

}  // namespace bark
