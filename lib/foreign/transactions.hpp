#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <optional>

#include "foreign/broker_cursor.hpp"
#include "record/transaction.hpp"

// Finds the outcome of transactions from the markers in the log. Readers never use a .txnindex: it
// has no checksum, and a lost one cannot be detected.
namespace bark {

// The transactions that are open at offset `at`.
struct OpenTransactions {
  Offset at;
  TransactionStarts starts;

  // Loads the newest valid .snapshot within `range`. Without one, starts empty at `range.begin`.
  [[nodiscard]] static OpenTransactions from_snapshot(const BrokerFolder& folder,
                                                      OffsetRange range);
  void advance(BrokerCursor& batches, Offset end);
  // The last stable offset.
  [[nodiscard]] Offset earliest() const { return std::min(at, first_open_offset(starts)); }
};

// Finds each batch's status by reading ahead to its marker. Batches must come in offset order.
class TransactionResolver {
 public:
  TransactionResolver(const PartitionLog& log, BrokerFolder& folder) : log_(log), folder_(folder) {}

  // Only markers below `end` count.
  [[nodiscard]] BatchFate resolve(BatchView batch, Offset end);

 private:
  using MarkerKey = std::pair<std::int64_t, Offset>;  // the producer, and the marker's offset

  const PartitionLog& log_;
  BrokerFolder& folder_;
  std::optional<BrokerCursor> lookahead_;
  std::map<MarkerKey, BatchFate> markers_;  // between the last resolved batch and lookahead_
  std::deque<MarkerKey> order_;             // the keys of markers_, by offset
};

}  // namespace bark
