#pragma once

#include <optional>
#include <vector>

#include "partition/end_checkpoint.hpp"
#include "partition/paths.hpp"
#include "segment/segment.hpp"

namespace bark {

// Where a partition really ends, as found from its head and its files. Readers and writers reach
// their verdicts from this one survey; only a writer, who holds the lock, acts on it.
struct LogEnd {
  // The head as it should be: it names the last segment, and `written` is the end of its valid
  // batches.
  EndCheckpoint head;
  // The head as it was on the disk, unless it was unreadable.
  std::optional<EndCheckpoint> stored;

  FileStatus file;                      // of the last segment
  std::vector<SummaryRow> new_rows;     // found by scanning, past the mark that was trusted
  std::vector<Offset> passed_segments;  // closed by rolls that the stored head does not know of

  // If set, the end is in doubt. `written` then lies past the damage, so that a reader meets it.
  std::optional<Error> damage;

  [[nodiscard]] Offset end() const { return head.written.end.offset; }
  // Whether an append is under way, or was left unfinished.
  [[nodiscard]] bool has_unfinished_bytes() const {
    return file.size > head.written.end.position.value;
  }
  [[nodiscard]] ActiveExtent extent() const {
    return {file.id, head.written, head.written.rows - std::ssize(new_rows)};
  }
};

// Takes no lock and writes nothing. In the usual case it reads only the head, and lists no folder.
// `stored` is the head as just read. Throws ErrorKind::not_found if the topic was deleted.
[[nodiscard]] LogEnd scan_log_end(const PartitionPaths& paths,
                                  const std::optional<EndCheckpoint>& stored);

// The same for one who holds no lock, and under whom the head may move on.
[[nodiscard]] LogEnd find_tail(const PartitionPaths& paths);

// Nothing if it is missing or unreadable.
[[nodiscard]] std::optional<EndCheckpoint> load_head(const PartitionPaths& paths);

// Whether a sync failed, and no writer has written those records again. Readers hold them back.
[[nodiscard]] bool has_failed_sync(const PartitionPaths& paths);

}  // namespace bark
