#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string_view>

#include "foreign/broker_walk.hpp"

// Transactions are settled from the markers in the log. A .txnindex has no checksum and is not
// missed when it is lost, so no reader relies on one.
namespace bark {

// What became of a batch.
enum class BatchFate {
  plain,  // in no transaction
  committed,
  aborted,
  open,     // no marker has come
  control,  // a marker, or a record of KRaft's own
};

// What a control record is, such as "commit" or "leader change".
[[nodiscard]] std::string_view control_type(const Record& record);
// Committed or aborted, if the batch is a marker. Throws, naming `place`, if it is malformed.
[[nodiscard]] std::optional<BatchFate> marker_verdict(BatchView batch, const BatchLocation& place);

// The transactions that have begun and not ended, at some offset.
struct OpenTransactions {
  Offset at;
  std::map<std::int64_t, Offset> starts;  // by producer

  // From the newest sound .snapshot within `range`, or else none at the range's begin.
  [[nodiscard]] static OpenTransactions from_snapshot(const BrokerFolder& folder,
                                                      OffsetRange range);
  void advance(BrokerWalk& walk, Offset end);
  // The last stable offset.
  [[nodiscard]] Offset earliest() const;
};

// Tells the fate of batches, given in order, by reading ahead of them to their markers.
class FateFinder {
 public:
  FateFinder(const PartitionLog& log, BrokerFolder& folder) : log_(log), folder_(folder) {}

  // Looks at markers below `end`.
  [[nodiscard]] BatchFate fate_of(BatchView batch, Offset end);

 private:
  using MarkerKey = std::pair<std::int64_t, Offset>;  // the producer, and the marker's offset

  const PartitionLog& log_;
  BrokerFolder& folder_;
  std::optional<BrokerWalk> ahead_;
  std::map<MarkerKey, BatchFate> markers_;  // between the last batch asked about and ahead_
  std::deque<MarkerKey> order_;             // the same, by offset
};

}  // namespace bark
