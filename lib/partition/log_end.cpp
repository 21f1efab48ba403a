#include "partition/log_end.hpp"

#include "base/time.hpp"
#include "fs/folder.hpp"
#include "partition/state.hpp"

namespace bark {
namespace {

// With no head to go by, nothing in the last segment is known to be synced.
LogEnd tail_from_listing(const PartitionPaths& place) {
  const PartitionState state = load_state(place);
  const std::vector<Offset> bases = list_segment_bases(place.folder);
  LogEnd tail{.head = {.topic_id = place.topic_id}};
  tail.head.begin_segment(bases.empty() ? state.log_start : bases.back());
  // What took the head may also have cut the last roll short.
  if (bases.size() > 1) tail.passed_segments.push_back(bases[bases.size() - 2]);
  return tail;
}

void note_damage(const PartitionPaths& place, LogEnd& tail, const Error& error) {
  tail.damage = place.with_remedy(error);
  Offset& end = tail.head.written.end.offset;
  end = std::max(end + (tail.file.size < tail.head.synced.end.position.value ? 0 : 1),
                 tail.head.synced.end.offset);
}

// Moves `written` to the end of the segment's valid batches. Returns how the scan ended.
ScanEnd scan_last_segment(const PartitionPaths& place, LogEnd& tail, bool trust_written) {
  EndCheckpoint& head = tail.head;
  const Path path = log_path(place.folder, head.segment);
  std::optional<FileStatus> status = status_of(path);
  // NFS remembers that a name was absent until it sees that the folder has changed.
  if (!status && exists(place.folder)) status = status_of(path);
  tail.file = status.value_or(FileStatus{});
  tail.new_rows.clear();
  if (!trust_written || tail.file.size < head.written.end.position.value)
    head.written = head.synced;
  if (!status) throw missing_file_error(place, path);
  if (tail.file.size < head.synced.end.position.value) {
    fail(ErrorKind::damaged, "damage in {}: it has {} bytes, but {} were synced, up to offset {}",
         path, tail.file.size, head.synced.end.position, head.synced.end.offset);
  }
  if (!tail.has_loose_bytes()) return ScanEnd::clean;
  const std::optional<File> file = File::open_if_exists(path, Access::read);
  if (!file) throw missing_file_error(place, path);
  return head.written.scan(*file, tail.new_rows, {tail.file.size}).end();
}

// A segment after the one that was scanned, if there is any.
std::optional<Offset> later_segment(const PartitionPaths& place, const LogEnd& tail,
                                    ScanEnd scan_end, bool same_boot) {
  // A writer died in mid-roll, or a power cut took the head that told of the roll.
  if (tail.end() > tail.head.segment && exists(log_path(place.folder, tail.end()))) {
    return tail.end();
  }
  // Bad bytes are an unfinished append only if they are in the last segment.
  if (scan_end == ScanEnd::clean || same_boot) return std::nullopt;
  const std::vector<Offset> bases = list_segment_bases(place.folder);
  if (bases.empty() || bases.back() <= tail.head.segment) return std::nullopt;
  return bases.back();
}

}  // namespace

LogEnd scan_log_end(const PartitionPaths& place, const std::optional<EndCheckpoint>& stored) {
  if (stored && (stored->deleted || stored->topic_id != place.topic_id)) throw place.deleted();
  LogEnd tail = stored ? LogEnd{.head = *stored, .stored = stored} : tail_from_listing(place);
  const std::string boot_id = place.folder.disk().boot_id();
  const bool same_boot = !boot_id.empty() && tail.head.boot_id == boot_id;
  tail.head.boot_id = boot_id;
  try {
    while (true) {
      const ScanEnd end = scan_last_segment(place, tail, same_boot && !tail.head.failed_sync);
      const std::optional<Offset> later = later_segment(place, tail, end, same_boot);
      if (!later) break;
      tail.passed_segments.push_back(tail.head.segment);
      tail.head.begin_segment(*later);
    }
    if (!stored && tail.end() < load_state(place).log_start) {
      fail(ErrorKind::damaged, "damage in {}: its segments end before its start offset",
           place.folder);
    }
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::damaged) throw;
    note_damage(place, tail, error);
  }
  // A start that a wrong clock put in the future would keep segment.ms from closing the segment.
  if (const Timestamp now = wall_time(); tail.head.segment_started > now) {
    tail.head.segment_started = std::min(now, tail.file.modified);
  }
  return tail;
}

LogEnd find_tail(const PartitionPaths& place) {
  std::optional<EndCheckpoint> head = load_head(place);
  while (true) {
    LogEnd tail = scan_log_end(place, head);
    // If the segment was closed meanwhile, maintenance may have replaced or removed the file that
    // the marks were held against.
    const std::optional<EndCheckpoint> again = load_head(place);
    if (!again || (head && again->segment == head->segment)) return tail;
    head = again;
  }
}

std::optional<EndCheckpoint> load_head(const PartitionPaths& place) {
  const std::optional<File> file = File::open_if_exists(place.head(), Access::read);
  return file ? read_head(*file) : std::nullopt;
}

bool has_failed_sync(const PartitionPaths& place) {
  const std::optional<EndCheckpoint> head = load_head(place);
  return head && head->failed_sync;
}

}  // namespace bark
