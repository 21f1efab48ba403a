#pragma once

#include <optional>
#include <string>

#include "fs/file.hpp"
#include "segment/summary.hpp"

namespace bark {

// From this position on, bytes may be in the page cache but not on disk, even if a sync succeeds.
struct FailedSync {
  Offset segment;
  FilePosition position;

  friend auto operator<=>(const FailedSync&, const FailedSync&) = default;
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
