#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string_view>

#include "foreign/broker_cursor.hpp"

// Finds the outcome of transactions from the markers in the log. Readers never use a .txnindex: it
// has no checksum, and a lost one cannot be detected.
namespace bark {

enum class BatchFate {
  plain,  // in no transaction
  committed,
  aborted,
  open,     // its transaction has no marker yet
  control,  // a marker, or a KRaft control batch
};

// The type of a control record, such as "commit" or "leader change".
[[nodiscard]] std::string_view control_type(const Record& record);
// Returns committed or aborted if the batch is a marker. Throws if it is malformed.
[[nodiscard]] std::optional<BatchFate> marker_outcome(BatchView batch,
                                                      const BatchLocation& location);

// The transactions that are open at offset `at`.
struct OpenTransactions {
  Offset at;
  std::map<std::int64_t, Offset> starts;  // first offsets, by producer id

  // Loads the newest valid .snapshot within `range`. Without one, starts empty at `range.begin`.
  [[nodiscard]] static OpenTransactions from_snapshot(const BrokerFolder& folder,
                                                      OffsetRange range);
  void advance(BrokerCursor& batches, Offset end);
  // The last stable offset.
  [[nodiscard]] Offset earliest() const;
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
