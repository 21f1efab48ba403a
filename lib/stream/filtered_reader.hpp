#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "base/limits.hpp"
#include "base/reporter.hpp"
#include "filter/filter.hpp"
#include "filter/filter_check.hpp"
#include "partition/partition_log.hpp"
#include "stream/background_scan.hpp"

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
  // If set, it is shown the records that it needs to warn of a filter that cannot test them.
  FilterCheck* check = nullptr;
  // Asked when a log's topic turns out to be deleted. If it says true, that is no error, and the
  // reader is at its end.
  std::function<bool(const PartitionLog&)> on_deleted;
};

// A reader frees the buffers of a larger batch than this whenever it reaches its end.
inline constexpr std::size_t small_batch_bytes = mib;

// Reads the records that pass a filter from a range of one partition. It passes over what the log's
// index or a look at a batch's bytes rules out. `log` and `rules` must outlive it.
class FilteredReader {
 public:
  FilteredReader(PartitionLog& log, const ReadRules& rules, OffsetRange range);
  FilteredReader(const FilteredReader&) = delete;
  FilteredReader& operator=(const FilteredReader&) = delete;
  ~FilteredReader() = default;

  [[nodiscard]] PartitionLog& log() const { return *log_; }

  // Some of the next records, or none at the end of the range. They last until the next call.
  [[nodiscard]] std::span<Record> next();
  // All below this has been given or passed over.
  [[nodiscard]] Offset position() const { return cursor_->position(); }
  [[nodiscard]] Offset end() const { return end_; }
  [[nodiscard]] bool is_deleted() const { return is_deleted_; }
  // The largest batch, decompressed, that its buffers have had to hold since it last rested.
  [[nodiscard]] std::size_t held_bytes() const { return held_bytes_; }

  // Moves the end of the range forward, to at most the end of the log's bounds.
  void extend_to(Offset end);
  // Refreshes the log, and moves the end of the range to the log's, or to `until` if that is lower.
  void catch_up(Offset until = Offset::max());
  // Goes back to an offset of the range, or stays, and frees buffers and descriptors until next().
  void rest_at(Offset offset);

 private:
  [[nodiscard]] std::span<Record> read();
  [[nodiscard]] bool screen(std::string_view batch);
  [[nodiscard]] bool is_sampling() const { return sample_ != nullptr && sample_->wants_more(); }
  // False if the topic was deleted, and the rules accept that.
  [[nodiscard]] bool refresh_log();
  [[nodiscard]] bool skip_gap();
  void send_scout(Offset end);

  PartitionLog* log_;
  const ReadRules* rules_;
  std::unique_ptr<RecordCursor> cursor_;
  Offset begin_;
  Offset end_;
  std::vector<OffsetRange> parts_;  // of the range, that may hold records in the filter's times
  std::unique_ptr<BackgroundScan> scout_;
  std::unique_ptr<BackgroundScan> returned_scout_;  // owns the records that were given last
  FilterCheck::Sample* sample_ = nullptr;
  Filter::OnObstacle on_obstacle_;
  std::size_t held_bytes_ = 0;
  bool is_deleted_ = false;
};

// The ErrorKind::not_found for a reader that wants an offset below the log's start.
[[nodiscard]] Error gap_error(const PartitionLog& log, Offset offset);

// How many records of the range pass the filter. It reads them only where it must.
[[nodiscard]] std::int64_t count_matches(PartitionLog& log, OffsetRange range,
                                         const ReadRules& rules);

}  // namespace bark
