#pragma once

#include <map>
#include <optional>
#include <vector>

#include "partition/end_checkpoint.hpp"
#include "partition/paths.hpp"

namespace bark {

// The content of the file `aborted`: a partition's aborted transactions. A writer saves each one
// before it appends the marker, so a reader that fixes its end first finds all those below it. The
// file is a cache, which the log can rebuild.
class AbortedIndex {
 public:
  // Returns nullopt if the file is missing or unreadable, or lacks the checkpoint's last abort.
  [[nodiscard]] static std::optional<AbortedIndex> load(const PartitionPaths& paths,
                                                        const EndCheckpoint& checkpoint);
  // As load(), but reads the whole log if the file is unusable.
  [[nodiscard]] static AbortedIndex load_or_rebuild(const PartitionPaths& paths,
                                                    const EndCheckpoint& checkpoint);
  // Atomic and durable. The caller holds append.lock.
  void save(const PartitionPaths& paths) const;

  void add(std::int64_t producer_id, OffsetRange offsets);
  // Drops the transactions that ended before `start`.
  void forget_before(Offset start);

  // The index says nothing about batches that end at or below this offset.
  [[nodiscard]] Offset start() const { return start_; }
  [[nodiscard]] bool contains(BatchView batch) const;
  // The parts of `range` that may hold aborted batches, ascending and disjoint.
  [[nodiscard]] std::vector<OffsetRange> spans_within(OffsetRange range) const;

 private:
  std::map<std::pair<std::int64_t, Offset>, Offset> ends_;  // by producer id and first offset
  Offset start_;
  Offset last_end_{-1};
};

}  // namespace bark
