#pragma once

#include <memory>
#include <string>

#include "foreign/broker_log_end.hpp"
#include "foreign/transactions.hpp"

namespace bark {

// Which partition of a broker is meant.
struct BrokerPartitionPaths {
  std::string topic;
  PartitionId id = 0;
  BrokerFolder folder;
  std::shared_ptr<BrokerRoot> root;  // null for a file or folder that stands alone

  [[nodiscard]] BrokerMarks marks() const { return root ? root->marks(topic, id) : BrokerMarks{}; }
};

enum class AtOpenTransaction {
  stop,  // as a consumer does
  skip,  // as the group coordinator does: only that transaction's batches are left out
};

// One partition of a broker that is stopped, dead or running, as a consumer with read_committed
// sees it. It changes nothing there.
//
// The high watermark is heeded after a clean stop. At other times its checkpoint lags by seconds,
// so all whole batches count.
class BrokerLog final : public BatchLog {
 public:
  // Tells `reporter`, unless that is null, of records that it holds back.
  BrokerLog(BrokerPartitionPaths place, ReadLevel level, Reporter* reporter,
            AtOpenTransaction at_open = AtOpenTransaction::stop);

  [[nodiscard]] OffsetRange bounds() const override { return {stored_.begin, stable_}; }
  void refresh() override;
  // Without aborted and control batches. Committed ones still have their transactional bit.
  [[nodiscard]] std::unique_ptr<BatchCursor> open_batches(Offset from) override;
  [[nodiscard]] std::vector<OffsetRange> narrow(OffsetRange range, TimeRange times) override;

  // Warns of a torn tail, and of history that is in tiered storage.
  void report_left_out(Reporter& reporter) const;

  // From the log start to the end of the last batch, whether or not a consumer gets that far.
  [[nodiscard]] OffsetRange stored() const { return stored_; }
  [[nodiscard]] const OpenTransactions& open_transactions() const { return open_; }
  [[nodiscard]] BrokerFolder& folder() { return place_.folder; }

 private:
  class Cursor;

  void find_stored();
  void find_stable();
  void report_held_back(Reporter& reporter) const;

  BrokerPartitionPaths place_;
  ReadLevel level_;
  AtOpenTransaction at_open_;
  std::string topic_id_;
  BrokerMarks marks_;
  BrokerLogEnd tail_;
  OffsetRange stored_;
  Offset replicated_;  // as far as is known
  Offset stable_;
  OpenTransactions open_{Offset::min()};
};

// A warning if the log starts below its first local segment, once for each topic. The folder must
// have been listed.
[[nodiscard]] std::optional<std::string> tiered_storage_warning(const BrokerPartitionPaths& place,
                                                                const BrokerMarks& marks);

}  // namespace bark
