#pragma once

#include "foreign/broker_folder.hpp"
#include "partition/batch_log.hpp"

namespace bark {

// Every batch of a broker's partition, aborted and control ones too, while the broker may be
// rolling, compacting and deleting segments. `log` and `folder` must outlive it.
class BrokerWalk final : public BatchCursor {
 public:
  BrokerWalk(const PartitionLog& log, BrokerFolder& folder, Offset from)
      : log_(log), folder_(folder), offset_(from) {}

  [[nodiscard]] std::optional<BatchView> next(Offset end) override;
  [[nodiscard]] BatchLocation place_of(BatchView batch) const override {
    return scanner_->place_of(batch);
  }
  // No batch below this is left.
  [[nodiscard]] Offset offset() const { return offset_; }

 private:
  void open_segment();
  void scan();
  void check_offsets(BatchView batch, Offset expected);
  [[nodiscard]] bool pass_unwanted_damage(const BatchLocation& damage);
  void leave_segment();
  [[nodiscard]] Offset next_base() const;

  const PartitionLog& log_;
  BrokerFolder& folder_;
  Offset offset_;
  Offset end_;
  Offset limit_;  // the next segment's base, when it was last looked up
  std::optional<BrokerSegment> segment_;
  std::optional<BatchScanner> scanner_;
  std::optional<BatchView> ahead_;  // scanned, and not yet given
};

// The ErrorKind::not_found for a partition whose folder has gone.
[[nodiscard]] Error broker_deleted(const PartitionLog& log, const Path& folder);

}  // namespace bark
