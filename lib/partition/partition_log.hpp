#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "record/record.hpp"

namespace bark {

class BatchCursor;

// How far a reader may read.
enum class ReadLevel {
  durable,  // only what is on the disk: the reader syncs it if the writer has not
  written,  // all that is whole
};

// Real records, as opposed to offsets.
struct RecordCount {
  std::int64_t records = 0;
  std::int64_t tombstones = 0;  // among them
};

// Says from the decompressed bytes of a batch whether any of its records may be of interest.
using BatchPrefilter = std::function<bool(std::string_view)>;

// Reads one partition forwards. Its log must outlive it. It throws ErrorKind::not_found where its
// position has fallen below the log's start, and ErrorKind::damaged when it reaches damage.
class RecordCursor {
 public:
  RecordCursor() = default;
  RecordCursor(const RecordCursor&) = delete;
  RecordCursor& operator=(const RecordCursor&) = delete;
  virtual ~RecordCursor() = default;

  // Some of the next records below `end`, or none once the position has reached it. `end` is at
  // most that of the log's bounds(). They last until the next call; the caller may overwrite them.
  [[nodiscard]] virtual std::span<Record> next(Offset end) = 0;
  // Every record below this has been given, or screened out.
  [[nodiscard]] virtual Offset position() const = 0;
  // Also frees the cursor's buffers and descriptors until it is next read.
  virtual void seek(Offset offset) = 0;
  // Allows the cursor to pass over batches that the screen rejects.
  virtual void set_screen(const BatchPrefilter& /*prefilter*/) {}
};

// Adds a range that lies after the others, as a part of the last if the two touch.
void append_range(std::vector<OffsetRange>& ranges, OffsetRange range);

// One partition as a reader sees it: ours, one in a broker's directory, or one on a cluster. It
// holds no descriptor of its own. Use from one thread.
class PartitionLog {
 public:
  PartitionLog(std::string topic, PartitionId id) : topic_(std::move(topic)), id_(id) {}
  PartitionLog(const PartitionLog&) = delete;
  PartitionLog& operator=(const PartitionLog&) = delete;
  virtual ~PartitionLog() = default;

  [[nodiscard]] const std::string& topic() const { return topic_; }
  [[nodiscard]] PartitionId id() const { return id_; }

  // The offsets that could be read when the log was opened or last refreshed.
  [[nodiscard]] virtual OffsetRange bounds() const = 0;
  virtual void refresh() = 0;

  [[nodiscard]] virtual std::unique_ptr<RecordCursor> open(Offset from) = 0;
  // Returns null if the log's batches are not in files, as on a cluster.
  [[nodiscard]] virtual std::unique_ptr<BatchCursor> open_batches(Offset from);

  // These take a range within the bounds. Here they read all of it; a log with an index does
  // better.
  [[nodiscard]] virtual RecordCount count(OffsetRange range);
  // Ascending parts of `range` that hold all of its records in `times`, and perhaps others.
  [[nodiscard]] virtual std::vector<OffsetRange> narrow(OffsetRange range, TimeRange times);

  // Whether, between refreshes, another thread may open and read cursors of its own.
  [[nodiscard]] virtual bool allows_parallel_cursors() const { return false; }

  // The highest tombstone that compaction is known to have dropped, or -1.
  [[nodiscard]] virtual Offset dropped_tombstone() const { return {-1}; }
  // The parts of `range` whose records repair gave up, or a mirror never got.
  [[nodiscard]] virtual std::vector<OffsetRange> lost_within(OffsetRange /*range*/) const {
    return {};
  }
  // Warns of those parts, for a reader that has passed `range`. Each gets one warning.
  virtual void warn_of_lost(OffsetRange /*range*/) {}
  // A number that is known to rise before records are removed from the log's midst, or 0.
  [[nodiscard]] virtual std::int64_t rewrites() const { return 0; }

  // The lowest offset whose record is at or after `time`, or the end if there is none.
  [[nodiscard]] Offset offset_at(Timestamp time);

  // Such as "partition 0 of 'orders'".
  [[nodiscard]] std::string describe() const;
  // The ErrorKind::not_found for an offset outside `valid`, which it names.
  [[nodiscard]] Error out_of_range(Offset offset, OffsetRange valid) const;
  [[nodiscard]] std::string skipped_gap_warning(OffsetRange gap) const;
  // The warning for a reader that goes on from `offset`, at or below a dropped tombstone.
  [[nodiscard]] std::string missed_delete_warning(Offset offset) const;

 private:
  std::string topic_;
  PartitionId id_;
};

// Returns what `read` does. Whenever retention overtakes it, the log is refreshed and it is called
// again, so it must go by the bounds as they are then.
template <class Read>
auto despite_retention(PartitionLog& log, Read read) {
  while (true) {
    const Offset start = log.bounds().begin;
    try {
      return read();
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::not_found) throw;
      log.refresh();
      if (log.bounds().begin == start) throw;
    }
  }
}

}  // namespace bark
