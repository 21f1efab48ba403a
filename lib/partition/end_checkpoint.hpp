#pragma once

#include <optional>
#include <string>

#include "fs/file.hpp"
#include "record/transaction.hpp"
#include "segment/summary.hpp"

namespace bark {

// From this position on, bytes may be in the page cache but not on disk, even if a sync succeeds.
struct FailedSync {
  Offset segment;
  FilePosition position;

  friend auto operator<=>(const FailedSync&, const FailedSync&) = default;
};

// One slot of `head` has room for this many.
inline constexpr std::size_t max_open_transactions = 200;

// What `head` says about transactions.
struct TransactionState {
  TransactionStarts open;  // at the written mark
  // No transaction that was open at the synced mark began before this offset.
  Offset synced_first_open = Offset::max();
  Offset last_abort{-1};  // the newest marker that aborted a transaction

  void apply(BatchView batch);
};

// The content of the file `head`, which records where a partition ends. It changes only under
// append.lock, and an append does not sync it.
struct EndCheckpoint {
  std::int64_t sequence = 0;
  std::string topic_id;
  std::string boot_id;  // `written` is valid only in this boot
  Offset segment;       // the active segment, to which both marks refer
  Timestamp segment_started;
  SegmentProgress written;  // may lag behind the file
  SegmentProgress synced;   // may lag behind the disk, and never leads
  std::optional<FailedSync> failed_sync;
  std::int64_t truncation_epoch = 0;  // counts the recoveries that truncated below `written`
  bool deleted = false;
  // Set from the partition's first transaction on. `head` then has version 2, which format 1
  // programs refuse.
  std::optional<TransactionState> transactions;

  // Returns Offset::max() if no transaction is open at the written mark.
  [[nodiscard]] Offset first_open() const {
    return transactions ? first_open_offset(transactions->open) : Offset::max();
  }
  // `first_open_there` is first_open() as it was when `target` was the written mark.
  void set_synced(const SegmentProgress& target, Offset first_open_there);
  // Points both marks at the start of a segment.
  void begin_segment(Offset base, Timestamp now);
};

// Returns nullopt if neither slot is intact.
[[nodiscard]] std::optional<EndCheckpoint> read_head(const File& file);

// Writes the older slot, without syncing.
void write_head(File& file, EndCheckpoint& checkpoint);
// Writes both slots and syncs, so that no single fault can bring back an earlier checkpoint.
void write_head_durably(File& file, EndCheckpoint& checkpoint);

}  // namespace bark
