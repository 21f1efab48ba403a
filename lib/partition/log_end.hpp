#pragma once

#include <optional>
#include <vector>

#include "partition/end_checkpoint.hpp"
#include "partition/paths.hpp"
#include "segment/segment.hpp"

namespace bark {

// Where a partition really ends. The scan starts at the checkpoint's written mark, or at its synced
// mark after a reboot or a failed sync, and continues over any valid batches. Readers and writers
// use the same scan, but only a writer, which holds append.lock, repairs what it finds.
struct LogEnd {
  // The corrected checkpoint: it names the last segment, and `written` is past its valid batches.
  EndCheckpoint head;
  // The checkpoint as found on disk, unless it was unreadable.
  std::optional<EndCheckpoint> stored;

  FileStatus file;                      // of the last segment
  std::vector<SummaryRow> new_rows;     // found by scanning past the trusted mark
  std::vector<Offset> passed_segments;  // closed by rolls that `stored` does not record

  bool began_at_written_mark = true;

  // If set, the end is unknown. `written` then lies past the damage, so that readers reach it.
  std::optional<Error> damage;

  [[nodiscard]] Offset end() const { return head.written.end.offset; }
  // Returns whether an append is in progress or was interrupted.
  [[nodiscard]] bool has_unfinished_bytes() const {
    return file.size > head.written.end.position.value;
  }
  [[nodiscard]] ActiveExtent extent() const {
    return {file.id, head.written, head.written.rows - std::ssize(new_rows)};
  }
};

// Finds the end from the checkpoint `stored`, usually with one stat. It takes no lock and writes
// nothing. Throws ErrorKind::not_found if the topic was deleted.
[[nodiscard]] LogEnd scan_log_end(const PartitionPaths& paths,
                                  const std::optional<EndCheckpoint>& stored);

// Loads the checkpoint and scans, for callers without the lock. It retries after a concurrent roll.
[[nodiscard]] LogEnd find_tail(const PartitionPaths& paths);

// Returns nullopt if the checkpoint is missing or unreadable.
[[nodiscard]] std::optional<EndCheckpoint> load_head(const PartitionPaths& paths);

// Returns whether readers are holding back records because their sync failed.
[[nodiscard]] bool has_failed_sync(const PartitionPaths& paths);

}  // namespace bark
