#include "stream/gaps.hpp"

namespace bark {

Error out_of_range_error(const PartitionLog& log, Offset offset, Resettable resettable) {
  const bool is_gone = offset < log.bounds().begin;
  const Error error = log.out_of_range(offset, log.bounds());
  Message message = error.message();
  if (is_gone) message += hint(Hint::records_gone);
  if (resettable == Resettable::yes) {
    message += hint(Hint::group_out_of_range, is_gone ? ", and" : ";");
  }
  return error.reworded(message);
}

Offset checked_start(const PartitionLog& log, Offset offset, Gaps gaps, Reporter& reporter,
                     Resettable resettable) {
  const OffsetRange bounds = log.bounds();
  if (offset > bounds.end || (offset < bounds.begin && gaps == Gaps::fail)) {
    throw out_of_range_error(log, offset, resettable);
  }
  if (offset >= bounds.begin) return offset;
  reporter.warn(log.skipped_gap_warning({offset, bounds.begin}));
  return bounds.begin;
}

void warn_of_missed_deletes(const PartitionLog& log, Offset offset, Reporter& reporter) {
  if (offset <= log.dropped_tombstone()) reporter.warn(log.missed_delete_warning(offset));
}

}  // namespace bark
