#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "base/reporter.hpp"
#include "partition/partition_log.hpp"
#include "stream/filter.hpp"
#include "stream/scout.hpp"

namespace bark {

// What the readers of one command have in common.
struct ReadRules {
  Filter filter;
  // If set, offsets that are gone are skipped with a warning to it. Otherwise they are an error.
  Reporter* skip_missing = nullptr;
  // Called now and then while records are passed over, with no output to show for it. May throw.
  std::function<void()> on_silence;
  // If not 0, a long search is shared with a second thread, in slices of this many offsets.
  std::int64_t scouted_offsets = 0;
};

// Reads the records that pass a filter from a range of one partition. It passes over what the log's
// index or a look at a batch's bytes rules out. `log` and `rules` must outlive it.
class FilteredReader {
 public:
  FilteredReader(PartitionLog& log, const ReadRules& rules, OffsetRange range);

  [[nodiscard]] PartitionLog& log() const { return *log_; }

  // Some of the next records, or none at the end of the range. They last until the next call.
  [[nodiscard]] std::span<Record> next();
  // All below this has been given or passed over.
  [[nodiscard]] Offset position() const { return cursor_->position(); }
  [[nodiscard]] Offset end() const { return end_; }

  // Moves the end of the range forward, to at most the end of the log's bounds.
  void extend_to(Offset end);
  // Goes back to an offset of the range, or stays, and frees buffers and descriptors until next().
  void rest_at(Offset offset);

 private:
  [[nodiscard]] std::span<Record> read();
  [[nodiscard]] bool skip_gap();
  void send_scout(Offset end);

  PartitionLog* log_;
  const ReadRules* rules_;
  std::unique_ptr<RecordCursor> cursor_;
  Offset end_;
  std::vector<OffsetRange> parts_;  // of the range, that may hold records in the filter's times
  std::unique_ptr<Scout> scout_;
  std::unique_ptr<Scout> returned_scout_;  // owns the records that were given last
};

// The Fault::not_found for a reader that wants an offset below the log's start.
[[nodiscard]] Error gap_error(const PartitionLog& log, Offset offset);

// How many records of the range pass the filter. It reads them only where it must.
[[nodiscard]] std::int64_t count_matches(PartitionLog& log, OffsetRange range,
                                         const ReadRules& rules);

}  // namespace bark
