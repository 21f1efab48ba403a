#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "record/batch_builder.hpp"

// Kafka's rules for transactions, which hold in Bark's logs and in a broker's. A transactional
// batch opens a transaction unless its producer has one open, and that producer's next marker
// commits or aborts it.
namespace bark {

enum class BatchFate {
  plain,  // in no transaction
  committed,
  aborted,
  open,     // its transaction has no marker yet
  control,  // a marker, or a KRaft control batch
};

enum class Outcome { abort, commit };

// The type of a control record, such as "commit" or "leader change".
[[nodiscard]] std::string_view control_type(const Record& record);
// Returns nullopt unless the batch is a marker. Throws if it is malformed.
[[nodiscard]] std::optional<Outcome> marker_outcome(BatchView batch);
[[nodiscard]] Batch make_marker(std::int64_t producer_id, std::int16_t epoch, Outcome outcome,
                                Timestamp now);

// The first offset of each open transaction, by producer id.
using TransactionStarts = std::map<std::int64_t, Offset>;

struct EndedTransaction {
  std::int64_t producer_id = 0;
  OffsetRange offsets;  // from its first batch up to its marker
  Outcome outcome = Outcome::abort;
};

// Applies a partition's next batch, and returns the transaction that it ends, if any.
std::optional<EndedTransaction> track_transactions(TransactionStarts& open, BatchView batch);

// Returns Offset::max() if no transaction is open.
[[nodiscard]] Offset first_open_offset(const TransactionStarts& open);

}  // namespace bark
