#pragma once

#include <optional>
#include <vector>

#include "maintain/maintenance.hpp"
#include "maintain/survivors.hpp"

// Keeps each key's newest record in one partition. Offsets, order and timestamps stay as they are.
namespace bark {

struct CompactionOptions {
  Timestamp now;
  std::optional<std::int64_t> memory_bytes;  // for the key table; overrides the context's budget
  std::int64_t segment_bytes = gib;
  Duration delete_retention = std::chrono::days(1);
  TombstoneFate fresh_tombstones = TombstoneFate::stays;  // those whose time is not yet up
  Duration lag{0};  // the first record younger than this, and all after it, are left alone
  // Retention drops a segment by its newest record, so where it applies, segments are merged only
  // if their records lie this close together.
  std::optional<Duration> merged_span;
};

struct CompactedSegment {
  Offset base;
  std::int64_t bytes = 0;
  std::int64_t records = 0;
  std::int64_t removed = 0;
  Offset merged_into;  // `base` if it is the first, or alone
};

struct CompactionResult {
  std::int64_t records = 0;  // before
  std::int64_t removed = 0;
  std::int64_t removed_deletes = 0;  // among them, the tombstones of keys that are now gone
  std::int64_t young = 0;            // left alone because of the lag
  std::int64_t segments = 0;         // before, and an empty active one aside
  std::int64_t segments_after = 0;
  std::int64_t bytes = 0;
  std::optional<std::int64_t> bytes_after;  // not known in a preview
  int passes = 0;                           // over the log; none if it was known to be clean
  std::vector<CompactedSegment> rewritten;
};

// Closes the active segment if that has something to lose. Records that come meanwhile stay.
CompactionResult compact_partition(Maintenance& job, const CompactionOptions& options);

// What compact_partition() would do. It takes no lock and writes nothing.
[[nodiscard]] CompactionResult preview_compaction(const PartitionPaths& paths,
                                                  const CompactionOptions& options);

}  // namespace bark
