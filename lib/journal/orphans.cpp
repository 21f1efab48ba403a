#include "journal/orphans.hpp"

#include "partition/journal_names.hpp"
#include "partition/stored_log.hpp"

namespace bark {
namespace {

TransactionStarts open_transactions_in(const PartitionPaths& paths) {
  const std::optional<EndCheckpoint> stored = load_head(paths);
  if (!stored || !stored->transactions) return {};
  return find_tail(paths).head.transactions.value_or(TransactionState{}).open;
}

}  // namespace

// An entry is removed only after its markers are written. So a transaction that is open both before
// and after its entry is found missing has not just ended.
TransactionStarts orphaned_transactions(const PartitionPaths& paths) {
  TransactionStarts orphans = open_transactions_in(paths);
  std::erase_if(orphans,
                [&](const auto& open) { return has_entry(paths.log_directory(), open.first); });
  if (orphans.empty()) return orphans;
  const TransactionStarts still_open = open_transactions_in(paths);
  std::erase_if(orphans, [&](const auto& open) {
    const auto found = still_open.find(open.first);
    return found == still_open.end() || found->second != open.second;
  });
  return orphans;
}

std::string describe_orphan(std::int64_t producer_id, Offset start) {
  return format("the transaction of producer {}, open since offset {}, has no journal entry",
                producer_id, start);
}

std::int16_t epoch_of_transaction(const PartitionPaths& paths, std::int64_t producer_id,
                                  Offset start) {
  StoredLog log(paths, ReadLevel::written, ReadUpTo::log_end);
  const auto cursor = log.open_all_batches(std::max(start, log.bounds().begin));
  while (const std::optional<BatchView> batch = cursor->next(log.bounds().end)) {
    if (batch->producer().id == producer_id) return batch->producer().epoch;
  }
  return 0;
}

}  // namespace bark
