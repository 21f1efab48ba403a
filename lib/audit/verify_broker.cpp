#include "audit/verify_broker.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "audit/path_target.hpp"
#include "audit/verify_indexes.hpp"
#include "fs/folder.hpp"
#include "record/record_decoder.hpp"
#include "segment/names.hpp"
#include "stream/broker_source.hpp"

namespace bark {
namespace {

// Verifies a partition's segments, which must be given oldest first.
class BrokerVerifier {
 public:
  BrokerVerifier(const BrokerPartitionPaths& paths, const BrokerCheckpoints& checkpoints,
                 LeaderEpochs epochs)
      : paths_(paths), checkpoints_(checkpoints), epochs_(std::move(epochs)) {}

  // `next` is the base offset of the following segment, if there is one.
  void check(const BrokerSegmentName& name, std::optional<Offset> next) {
    IndexVerifier indexes(
        name, stage_of(next),
        [&](const Path& file, auto byte, const std::string& text) { add(file, byte, {}, text); });
    indexes.check_order();
    const std::optional<BrokerSegment> segment = BrokerSegment::open(name);
    if (!segment) return verdict.notes.push_back(format("{} is not there to check", name.log));
    const std::size_t findings = verdict.findings.size();
    check_log(*segment, next, indexes);
    // Index entries that point into damage would only repeat that finding.
    if (verdict.findings.size() == findings) indexes.check_against_log();
  }

  void add(const Path& file, std::optional<FilePosition> byte, OffsetRange offsets,
           std::string problem) {
    verdict.findings.push_back({paths_.topic, paths_.id, file, byte, offsets, std::move(problem)});
  }

  Verdict verdict;

 private:
  [[nodiscard]] IndexStage stage_of(std::optional<Offset> next) const {
    if (next) return IndexStage::sealed;
    if (checkpoints_.state == BrokerState::running) return IndexStage::growing;
    // KRaft does not close its own indexes, even in a clean shutdown.
    const bool closed =
        checkpoints_.state == BrokerState::stopped && paths_.topic != kraft_log_name;
    return closed ? IndexStage::sealed : IndexStage::open;
  }

  void check_log(const BrokerSegment& segment, std::optional<Offset> next, IndexVerifier& indexes) {
    verdict.bytes += segment.file().status().size;
    BatchScanner scanner = segment.scan_from({});
    while (true) {
      BatchLocation before = scanner.location();
      while (const std::optional<BatchView> batch = scanner.next()) {
        if (overlaps_later(segment, scanner, *batch, before.offset, next)) {
          add(before.file, before.position, {before.offset, before.offset + 1},
              "the batch's offsets overlap those that come after it");
          scanner = BatchScanner(segment.file(), scanner.position(), before.offset,
                                 OffsetRule::ascending);
        } else {
          check_batch(*batch, before, indexes);
        }
        before.position = scanner.position();
        before.offset = scanner.offset();
      }
      if (ends_cleanly(segment, scanner, next)) return;
      const std::optional<FilePosition> resumed = segment.find_batch_after(before.position);
      BatchScanner probe = segment.scan_from(resumed.value_or(before.position));
      const std::optional<BatchView> batch = probe.next();
      const Offset end = resumed && batch
                             ? batch->base_offset()
                             : next.value_or(checkpoints_.recovery_point.value_or(before.offset));
      add(before.file, before.position, {before.offset, end},
          scanner.end() == ScanEnd::clean ? "the file ends before what the broker had flushed"
                                          : std::string(scanner.problem()));
      if (!resumed) return;
      scanner = segment.scan_from(*resumed);
    }
  }

  [[nodiscard]] bool overlaps_later(const BrokerSegment& segment, const BatchScanner& scanner,
                                    BatchView batch, Offset expected,
                                    std::optional<Offset> next) const {
    const bool skips = batch.base_offset() > expected;
    if (!next && skips && checkpoints_.state == BrokerState::stopped)
      next = checkpoints_.recovery_point;
    return (next && batch.end_offset() > *next) ||
           (skips &&
            segment.batch_starts_within(scanner.position(), {expected, batch.end_offset()}));
  }

  bool ends_cleanly(const BrokerSegment& segment, const BatchScanner& scanner,
                    std::optional<Offset> next) {
    const FilePosition position = scanner.position();
    if (next) {
      if (scanner.end() == ScanEnd::clean) return true;
      segment.throw_if_old_format(position);
      return scanner.offset() >= *next && segment.has_zeros_at(position);
    }
    const LogEndKind kind = classify_log_end(segment, scanner, checkpoints_);
    if (kind == LogEndKind::damaged) return false;
    if (checkpoints_.state == BrokerState::running) return true;
    if (kind == LogEndKind::whole) return !segment.find_batch_after(position);
    // A torn batch is acceptable only if the checkpoints show that a broker crashed here.
    if (checkpoints_.state == BrokerState::stopped || !checkpoints_.recovery_point) return false;
    verdict.notes.push_back(
        format("{} ends in an unfinished batch at byte {}, which a broker drops",
               segment.file().path(), position));
    return true;
  }

  void check_batch(BatchView batch, const BatchLocation& location, IndexVerifier& indexes) {
    const OffsetRange offsets{batch.base_offset(), batch.end_offset()};
    is_dense_ = is_dense_ && offsets.begin == reached_;
    reached_ = offsets.end;
    indexes.add(batch, location.position);
    if (!has_valid_epoch(batch)) {
      add(location.file, location.position, offsets,
          format("the batch's leader epoch, {}, is not that of its offsets", batch.leader_epoch()));
    }
    try {
      verdict.records += decoder_.tally(batch).records;
      if (batch.is_transactional()) track_transaction(batch, indexes);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::damaged) throw located(error, location);
      add(location.file, location.position, offsets,
          format("the batch cannot be decoded: {}", error.what()));
    }
  }

  // The checkpoint of a broker that did not stop cleanly may lack the newest epochs.
  [[nodiscard]] bool has_valid_epoch(BatchView batch) const {
    const auto after = epochs_.upper_bound(batch.base_offset());
    if (batch.leader_epoch() == -1 || after == epochs_.begin()) return batch.leader_epoch() >= -1;
    const std::int64_t epoch = std::prev(after)->second;
    const bool may_lag = after == epochs_.end() && checkpoints_.state != BrokerState::stopped;
    return may_lag ? batch.leader_epoch() >= epoch : batch.leader_epoch() == epoch;
  }

  void track_transaction(BatchView batch, IndexVerifier& indexes) {
    const std::int64_t producer = batch.producer().id;
    if (!batch.is_control()) {
      if (batch.record_count() > 0) open_.starts.emplace(producer, batch.base_offset());
      is_dense_ = is_dense_ && batch.record_count() > 0;
      return;
    }
    const std::optional<Outcome> status = marker_outcome(batch);
    if (!status) return;
    const auto begun = open_.starts.extract(producer);
    if (status != Outcome::abort) return;
    open_.at = batch.end_offset();
    const Offset marker = batch.base_offset();
    indexes.add({{0, producer, begun ? begun.mapped() : marker, marker, open_.earliest()},
                 !begun.empty(),
                 is_dense_});
  }

  const BrokerPartitionPaths& paths_;
  BrokerCheckpoints checkpoints_;
  LeaderEpochs epochs_;
  RecordDecoder decoder_;
  OpenTransactions open_;
  Offset reached_;
  bool is_dense_ = true;  // every batch since offset 0 was seen
};

Verdict verify_broker_once(BrokerPartitionPaths& paths, const BrokerCheckpoints& checkpoints) {
  BrokerFolder& folder = paths.folder;
  folder.list();
  BrokerVerifier verifier(paths, checkpoints, read_leader_epochs(folder.path()));
  const std::string task = "verifying " + folder.path().name();
  std::int64_t done = 0;
  for (const BrokerSegmentName& name : folder.segments()) {
    const std::optional<BrokerSegmentName> next = folder.segment_after(name.base);
    verifier.check(name, next ? std::optional(next->base) : std::nullopt);
    paths.reporter().progress(task, ++done, std::ssize(folder.segments()));
  }
  for (const std::string& name : folder.names()) {
    const std::optional<Offset> base = segment_base(name, OffsetEntry::suffix);
    const auto has = [&](std::string_view suffix) {
      return std::ranges::binary_search(folder.names(), segment_name(*base, suffix));
    };
    if (!base || has(".log") || has(".log.deleted") || has(".log.swap")) continue;
    verifier.add(log_path(folder.path(), *base), {}, {},
                 "it is missing, though its index is there");
  }
  const OffsetRange known{checkpoints.log_start.value_or(Offset{}), checkpoints.highest()};
  if (folder.segments().empty() && !known.empty() && exists(folder.path())) {
    verifier.add(folder.path(), {}, known,
                 "the broker's checkpoints list them, but there is no segment");
  }
  warn_of_tiered_storage(paths, checkpoints);
  return verifier.verdict;
}

}  // namespace

Verdict verify_broker_partition(BrokerPartitionPaths paths) {
  const BrokerCheckpoints checkpoints = paths.checkpoints();
  Verdict verdict = verify_broker_once(paths, checkpoints);
  if (verdict.findings.empty() || checkpoints.state != BrokerState::running) return verdict;
  // The broker may have replaced a segment between two reads, so keep only findings that repeat.
  Verdict again = verify_broker_once(paths, paths.checkpoints());
  std::erase_if(again.findings, [&](const Finding& finding) {
    return std::ranges::none_of(verdict.findings, [&](const Finding& earlier) {
      return earlier.file == finding.file && earlier.byte == finding.byte;
    });
  });
  return again;
}

Verdict verify_file(const Path& file) {
  BrokerPartitionPaths paths = broker_paths_of(file.parent());
  paths.folder.list();
  std::string name = file.name();
  if (kind_of_path(file) != PathKind::log) {
    for (const auto suffix : {OffsetEntry::suffix, TimeEntry::suffix, AbortEntry::suffix}) {
      boost::algorithm::replace_last(name, suffix, ".log");
    }
  }
  const BrokerSegmentName segment{offset_in_name(name).value_or(Offset{}), file.parent() / name};
  const bool is_live = segment_base(name, ".log").has_value();
  const std::optional<BrokerSegmentName> next = paths.folder.segment_after(segment.base);
  // The offsets in a KRaft snapshot count from 0, and are not those of the log beside it.
  BrokerVerifier verifier(
      paths, is_live ? paths.checkpoints() : BrokerCheckpoints{},
      is_kraft_snapshot(name) ? LeaderEpochs{} : read_leader_epochs(paths.folder.path()));
  // A file with no checkpoints, or that is not part of the log, counts as a closed segment.
  const bool is_last = is_live && !next && paths.checkpoints().recovery_point;
  const Offset end = is_live && next ? next->base : Offset::max();
  verifier.check(segment, is_last ? std::nullopt : std::optional(end));
  for (Finding& finding : verifier.verdict.findings) {
    if (finding.offsets.end == Offset::max()) finding.offsets.end = finding.offsets.begin + 1;
  }
  std::erase_if(verifier.verdict.findings, [&](const Finding& finding) {
    return finding.file.name() != file.name() && finding.file.name() != name;
  });
  return verifier.verdict;
}

}  // namespace bark
