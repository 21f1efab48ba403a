#pragma once

#include <optional>

#include "base/limits.hpp"
#include "maintain/maintenance.hpp"
#include "maintain/offset_set.hpp"
#include "record/batch_builder.hpp"
#include "segment/segment_reader.hpp"

namespace bark {

// Which records a rewrite keeps.
struct KeepFilter {
  enum class Listed { kept, dropped };

  const OffsetSet& offsets;
  Listed listed;
  Offset limit = Offset::max();  // records from here on stay as they are
  // For tombstones that stay and have no delete horizon yet.
  std::optional<Timestamp> horizon;

  [[nodiscard]] bool keeps(Offset offset) const {
    return offset >= limit || offsets.contains(offset) == (listed == Listed::kept);
  }
  [[nodiscard]] bool keeps_none(OffsetRange range) const {
    return listed == Listed::kept && range.end <= limit &&
           offsets.first_from(range.begin) >= range.end;
  }
};

// The size up to which a rewrite joins batches, before compression.
inline constexpr std::int64_t joined_batch_bytes = 256 * kib;

// A null value with no key deletes nothing.
[[nodiscard]] inline bool is_delete(const Record& record) { return record.key && !record.value; }

// Writes what a sieve keeps of adjacent closed segments into one that replaces them. It joins small
// batches, and keeps each record's offset, timestamp, codec and delete horizon.
class Rewrite {
 public:
  // It does not read past the last record that is kept, so the caller notes the sequences of such
  // batches. `job` and `sieve` must outlive it.
  Rewrite(Maintenance& job, Offset base, const KeepFilter& filter, std::string task);

  // The next of the segments, which holds `range`.
  void add(OffsetRange range);
  // Returns the new segment's size. `dropped_tombstone` is the highest that was a key's last word.
  std::int64_t commit(Offset dropped_tombstone);

 private:
  [[nodiscard]] std::optional<Tally> tally_if_intact(BatchView batch, SegmentReader& reader) const;
  [[nodiscard]] std::optional<Timestamp> horizon_for(const Record& record, BatchView source) const;
  void repack(BatchView batch, SegmentReader& reader);
  void pack(const Record& record, BatchView source);
  void close_batch(Offset end);

  Maintenance& job_;
  const KeepFilter& filter_;
  std::string task_;
  SegmentDraft draft_;
  Offset end_;
  Timestamp modified_ = Timestamp::min();
  BatchBuilder builder_;
  BatchOptions options_;              // of the batch that is being built
  std::optional<Timestamp> horizon_;  // the same
};

}  // namespace bark
