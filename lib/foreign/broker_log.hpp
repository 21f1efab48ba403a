#pragma once

#include <memory>
#include <string>

#include "foreign/checkpoints.hpp"
#include "foreign/transactions.hpp"

namespace bark {

// Identifies a partition in a broker's directory.
struct BrokerPartitionPaths {
  std::string topic;
  PartitionId id = 0;
  BrokerFolder folder;
  std::shared_ptr<BrokerRoot> root;  // null for a file or folder outside such a directory

  [[nodiscard]] Reporter& reporter() const { return folder.path().context().reporter; }
  [[nodiscard]] BrokerCheckpoints checkpoints() const {
    return root ? root->checkpoints(topic, id) : BrokerCheckpoints{};
  }
};

enum class LogEndKind {
  whole,    // the file ends after a batch, or only preallocated zeros follow
  torn,     // an append is in progress, or the broker died during one
  damaged,  // the invalid bytes are known to have been valid once
};

// Explains why a scan of the last segment stopped. Read `checkpoints` before the scan.
[[nodiscard]] LogEndKind classify_log_end(const BrokerSegment& last, const BatchScanner& stopped,
                                          const BrokerCheckpoints& checkpoints);

enum class AtOpenTransaction {
  stop,  // as a consumer does
  skip,  // as the group coordinator does: only that transaction's batches are left out
};

// Reads one partition of a stopped, crashed or running broker as a read_committed consumer would.
// It never writes. The high watermark applies only after a clean shutdown. At other times its
// checkpoint lags by seconds, so all complete batches are read.
class BrokerLog final : public BatchLog {
 public:
  // Reports the records that it holds back or leaves out, unless `reporter` is null.
  BrokerLog(BrokerPartitionPaths paths, ReadLevel level, Reporter* reporter,
            AtOpenTransaction at_open = AtOpenTransaction::stop);

  [[nodiscard]] OffsetRange bounds() const override { return {stored_.begin, last_stable_}; }
  void refresh() override;
  // Skips aborted and control batches. Committed ones keep their transactional bit.
  [[nodiscard]] std::unique_ptr<BatchCursor> open_batches(Offset from) override;
  [[nodiscard]] std::vector<OffsetRange> narrow(OffsetRange range, TimeRange times) override;

  // Warns of a torn last batch, and of history that is in tiered storage.
  void warn_of_omissions() const;

  // From the log start to the end of the last batch, which may be past the last stable offset.
  [[nodiscard]] OffsetRange stored() const { return stored_; }
  [[nodiscard]] const OpenTransactions& open_transactions() const { return open_; }
  [[nodiscard]] BrokerFolder& folder() { return paths_.folder; }

 private:
  class Cursor;

  [[nodiscard]] Offset scan_last_segment(const BrokerSegment& last);
  void find_stored();
  void find_stable();
  void note_held_back() const;

  BrokerPartitionPaths paths_;
  ReadLevel level_;
  AtOpenTransaction at_open_;
  std::string topic_id_;
  BrokerCheckpoints checkpoints_;
  FileId last_file_;
  BatchLocation log_end_;  // where the valid batches of last_file_ end
  LogEndKind end_kind_ = LogEndKind::whole;
  OffsetRange stored_;
  Offset high_watermark_;  // the log end, unless its checkpoint is exact
  Offset last_stable_;
  OpenTransactions open_{Offset::min()};
};

// Warns, once for each topic, if the log starts below its first local segment. The folder must have
// been listed.
void warn_of_tiered_storage(const BrokerPartitionPaths& paths,
                            const BrokerCheckpoints& checkpoints);

}  // namespace bark
