#pragma once

#include <optional>
#include <string>

#include "fs/file.hpp"
#include "segment/progress.hpp"

namespace bark {

// From here on, the log's bytes may be in the cache but not on the disk, whatever a sync now says.
struct FailedSync {
  Offset segment;
  FilePosition position;

  friend auto operator<=>(const FailedSync&, const FailedSync&) = default;
};

// Where a partition ends. It changes only under append.lock, and an append does not sync it.
struct EndCheckpoint {
  std::int64_t sequence = 0;
  std::string topic_id;
  std::string boot_id;  // `written` holds only in this boot
  Offset segment;       // the active one, to which both marks refer
  Timestamp segment_started;
  SegmentProgress written;  // may lag behind the file
  SegmentProgress synced;   // may lag behind the disk, and never leads
  std::optional<FailedSync> failed_sync;
  std::int64_t truncation_epoch = 0;  // how often recovery has cut below `written`
  bool deleted = false;

  // Points both marks at the start of a segment.
  void begin_segment(Offset base, Timestamp now);
};

// Nothing if neither slot is intact.
[[nodiscard]] std::optional<EndCheckpoint> read_head(const File& file);

// Writes the next slot.
void write_head(File& file, EndCheckpoint& checkpoint);
// Writes both slots and syncs, so that no one fault can bring an earlier head back.
void write_head_durably(File& file, EndCheckpoint& checkpoint);

}  // namespace bark
