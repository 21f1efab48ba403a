#include "partition/log_end.hpp"

#include "fs/folder.hpp"
#include "partition/state.hpp"
#include "partition/transaction_scan.hpp"

namespace bark {
namespace {

// Without a checkpoint, nothing in the last segment is known to be synced.
LogEnd log_end_from_listing(const PartitionPaths& paths) {
  const PartitionState state = load_state(paths);
  const std::vector<Offset> bases = list_segment_bases(paths.folder);
  LogEnd log_end{.head = {.topic_id = paths.topic_id}};
  log_end.head.begin_segment(bases.empty() ? state.log_start : bases.back(), paths.context().now());
  if (exists(paths.aborted())) log_end.head.transactions.emplace();
  // The crash that destroyed the checkpoint may also have interrupted the last roll.
  if (bases.size() > 1) log_end.passed_segments.push_back(bases[bases.size() - 2]);
  return log_end;
}

void record_damage(const PartitionPaths& paths, LogEnd& log_end, const Error& error) {
  log_end.damage = paths.with_remedy(error);
  Offset& end = log_end.head.written.end.offset;
  end = std::max(end + (log_end.file.size < log_end.head.synced.end.position.value ? 0 : 1),
                 log_end.head.synced.end.offset);
}

// Advances `written` past the segment's valid batches, and returns how the scan ended.
ScanEnd scan_last_segment(const PartitionPaths& paths, LogEnd& log_end, bool trust_written) {
  EndCheckpoint& checkpoint = log_end.head;
  const Path path = log_path(paths.folder, checkpoint.segment);
  std::optional<FileStatus> status = status_of(path);
  // NFS caches a failed lookup until it sees that the folder has changed.
  if (!status && exists(paths.folder)) status = status_of(path);
  log_end.file = status.value_or(FileStatus{});
  log_end.new_rows.clear();
  if (!trust_written || log_end.file.size < checkpoint.written.end.position.value) {
    checkpoint.written = checkpoint.synced;
    log_end.began_at_written_mark = false;
  }
  if (!status) throw missing_file_error(paths, path);
  if (log_end.file.size < checkpoint.synced.end.position.value) {
    fail(ErrorKind::damaged, "damage in {}: it has {} bytes, but {} were synced, up to offset {}",
         path, log_end.file.size, checkpoint.synced.end.position, checkpoint.synced.end.offset);
  }
  if (!log_end.has_unfinished_bytes()) return ScanEnd::clean;
  const std::optional<File> file = File::open_if_exists(path, Access::read);
  if (!file) throw missing_file_error(paths, path);
  const auto track = [&](BatchView batch) {
    if (!batch.is_transactional()) return;
    if (!checkpoint.transactions) checkpoint.transactions.emplace();
    checkpoint.transactions->apply(batch);
  };
  return checkpoint.written.scan(*file, log_end.new_rows, {log_end.file.size}, track).end();
}

// `head` lists the open transactions only for its written mark. If the scan began elsewhere, they
// are found by reading on from the first one that was open at the synced mark.
void find_open_transactions(const PartitionPaths& paths, LogEnd& log_end) {
  TransactionState& state = *log_end.head.transactions;
  const Offset from = log_end.stored
                          ? std::min(state.synced_first_open, log_end.stored->synced.end.offset)
                          : Offset{0};
  if (!log_end.stored || !log_end.passed_segments.empty()) state.synced_first_open = from;
  if (log_end.began_at_written_mark) return;
  TransactionScan scan = scan_transactions(paths.folder, {from, log_end.end()});
  state.open = std::move(scan.open);
  if (scan.aborted.empty()) return;
  state.last_abort = std::max(state.last_abort, scan.aborted.back().offsets.end);
}

// Returns a segment after the one just scanned, if there is any.
std::optional<Offset> later_segment(const PartitionPaths& paths, const LogEnd& log_end,
                                    ScanEnd scan_end, bool same_boot) {
  // A writer died during a roll, or a power cut lost the checkpoint that recorded it.
  if (log_end.end() > log_end.head.segment && exists(log_path(paths.folder, log_end.end()))) {
    return log_end.end();
  }
  // Bad bytes are an unfinished append only if they are in the last segment.
  if (scan_end == ScanEnd::clean || same_boot) return std::nullopt;
  const std::vector<Offset> bases = list_segment_bases(paths.folder);
  if (bases.empty() || bases.back() <= log_end.head.segment) return std::nullopt;
  return bases.back();
}

}  // namespace

LogEnd scan_log_end(const PartitionPaths& paths, const std::optional<EndCheckpoint>& stored) {
  if (stored && (stored->deleted || stored->topic_id != paths.topic_id)) throw paths.deleted();
  LogEnd log_end = stored ? LogEnd{.head = *stored, .stored = stored} : log_end_from_listing(paths);
  const std::string boot_id = paths.folder.disk().boot_id();
  const bool same_boot = !boot_id.empty() && log_end.head.boot_id == boot_id;
  log_end.head.boot_id = boot_id;
  try {
    while (true) {
      const ScanEnd end = scan_last_segment(paths, log_end, same_boot && !log_end.head.failed_sync);
      const std::optional<Offset> later = later_segment(paths, log_end, end, same_boot);
      if (!later) break;
      log_end.passed_segments.push_back(log_end.head.segment);
      log_end.head.begin_segment(*later, paths.context().now());
    }
    if (!stored && log_end.end() < load_state(paths).log_start) {
      fail(ErrorKind::damaged, "damage in {}: its segments end before its start offset",
           paths.folder);
    }
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::damaged) throw;
    record_damage(paths, log_end, error);
  }
  if (log_end.head.transactions) find_open_transactions(paths, log_end);
  // A start time in the future, from a wrong clock, would stop segment.ms from taking effect.
  if (const Timestamp now = paths.context().now(); log_end.head.segment_started > now) {
    log_end.head.segment_started = std::min(now, log_end.file.modified);
  }
  return log_end;
}

LogEnd find_tail(const PartitionPaths& paths) {
  std::optional<EndCheckpoint> checkpoint = load_head(paths);
  while (true) {
    LogEnd log_end = scan_log_end(paths, checkpoint);
    // If the segment was closed meanwhile, maintenance may have replaced or removed the file that
    // the marks were compared with.
    const std::optional<EndCheckpoint> again = load_head(paths);
    if (!again || (checkpoint && again->segment == checkpoint->segment)) return log_end;
    checkpoint = again;
  }
}

std::optional<EndCheckpoint> load_head(const PartitionPaths& paths) {
  const std::optional<File> file = File::open_if_exists(paths.head(), Access::read);
  return file ? read_head(*file) : std::nullopt;
}

bool has_failed_sync(const PartitionPaths& paths) {
  const std::optional<EndCheckpoint> checkpoint = load_head(paths);
  return checkpoint && checkpoint->failed_sync;
}

}  // namespace bark
