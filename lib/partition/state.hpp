#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "partition/paths.hpp"

namespace bark {

// What maintenance has done to a partition. It changes only under maintain.lock.
struct PartitionState {
  std::string topic_id;
  Offset log_start;    // may lie inside a batch
  Offset local_start;  // segments below it are in `archive`
  Path archive;        // a folder laid out like the partition's own
  // The highest tombstone that compaction has dropped, or -1.
  Offset dropped_tombstone{-1};
  // Segments that are being merged into the first of them. Once that file covers the range, the
  // others are leftovers.
  std::optional<OffsetRange> merge;
  std::int64_t rewrites = 0;  // rises before any segment is rewritten
  // By producer id, the sequence after the last one whose batch maintenance may have removed.
  std::map<std::int64_t, std::int32_t> next_sequences;
  // Offsets whose records repair gave up, or a mirror never got. Sorted and apart.
  std::vector<OffsetRange> lost;

  // Adding a range again changes nothing.
  void add_lost(OffsetRange range);
};

// Nothing if the bytes are not an intact state.
[[nodiscard]] std::optional<PartitionState> decode_state(const Context& context,
                                                         std::string_view bytes);

// Throws ErrorKind::damaged if it is unreadable, and ErrorKind::not_found if the topic was deleted.
[[nodiscard]] PartitionState load_state(const PartitionPaths& paths);

// Durably. It needs no free space on the disk unless the state has grown by over 2 KiB.
void save_state(const PartitionPaths& paths, const PartitionState& state);
// Holds disk space for the next save, if there is any. save_state() ends with this.
void reserve_for_state(const PartitionPaths& paths, const PartitionState& state);

// The error for one of the partition's files that is missing: its topic was deleted, or else it is
// damaged.
[[nodiscard]] Error missing_file_error(const PartitionPaths& paths, const Path& file);

}  // namespace bark
