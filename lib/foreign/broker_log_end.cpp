#include "foreign/broker_log_end.hpp"

namespace bark {

LogEndKind judge_tail(const BrokerSegment& last, const BatchScanner& stopped,
                      const BrokerMarks& marks) {
  const FilePosition position = stopped.position();
  const bool is_clean = stopped.end() == ScanEnd::clean;
  if (!is_clean) last.refuse_old_format(position);
  if (stopped.offset() < marks.flushed) return LogEndKind::damaged;
  if (is_clean || last.has_zeros_at(position)) return LogEndKind::whole;
  const bool was_whole = stopped.offset() < marks.replicated || last.batch_after(position);
  // A running broker may have finished this batch, and written more, since the scan.
  BatchScanner again(last.file(), position, stopped.offset(), OffsetRule::ascending);
  return was_whole && !again.next() ? LogEndKind::damaged : LogEndKind::torn;
}

BrokerLogEnd BrokerLogEnd::find(const BrokerSegment& last, const BrokerMarks& marks,
                                const BrokerLogEnd& earlier) {
  const FileStatus status = last.file().status();
  const BatchLocation& from = earlier.place;
  // A replica cuts its log back when it follows a new leader.
  const bool goes_on = earlier.file == status.id && from.file == last.file().path() &&
                       from.position.value <= status.size;
  BatchScanner scanner =
      goes_on ? BatchScanner(last.file(), from.position, from.offset, OffsetRule::ascending)
              : last.scan_near(Offset::max());
  while (scanner.next()) {
  }
  return {status.id, scanner.place(), scanner.end(), judge_tail(last, scanner, marks)};
}

}  // namespace bark
