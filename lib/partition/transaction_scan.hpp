#pragma once

#include <functional>
#include <vector>

#include "record/transaction.hpp"
#include "segment/names.hpp"

namespace bark {

// What the batches of a range say about transactions.
struct TransactionScan {
  TransactionStarts open;  // at the range's end
  std::vector<EndedTransaction> aborted;
  bool found_any = false;  // whether any batch was transactional
};

// Reads `range` with no lock, and skips damage. `list` returns the segments, oldest first, and is
// called again if maintenance removes one. The result is exact if no transaction that is still open
// at the range's end began before the range.
[[nodiscard]] TransactionScan scan_transactions(
    const std::function<std::vector<SegmentName>()>& list, OffsetRange range);
// As above, for the segments in one folder.
[[nodiscard]] TransactionScan scan_transactions(const Path& folder, OffsetRange range);

}  // namespace bark
