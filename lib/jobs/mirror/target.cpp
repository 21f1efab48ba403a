#include "jobs/mirror/target.hpp"

#include <tuple>

namespace bark {

Offset MirroredPartition::first_offset() const {
  if (from == nullptr) return log->bounds().begin;
  const auto given = despite_retention(*log, [&] { return from->resolve_within(*log); });
  return given.value_or(log->bounds().begin);
}

Offset MirroredPartition::first_offset_if_added() const {
  return from != nullptr && from->names_offsets() ? first_offset() : log->bounds().begin;
}

Offset MirroredPartition::offset_after(Offset copied) const {
  const OffsetRange bounds = log->bounds();
  if (copied > bounds.end) {
    throw cannot_follow(format(
        "the copy ends at offset {} and the source at {}, so the source was made again or has lost "
        "records, or the copy was written to while it was promoted; start a new copy",
        copied, bounds.end));
  }
  if (copied >= bounds.begin) return copied;
  if (gaps == Gaps::fail) {
    throw cannot_follow(format("offsets {} to {} are gone from the source, and were never copied",
                               copied, bounds.begin - 1) +
                        hint(Hint::mirror_missed_records));
  }
  reporter->warn(log->skipped_gap_warning({copied, bounds.begin}));
  return bounds.begin;
}

Error MirroredPartition::cannot_follow(const Message& why) const {
  return {ErrorKind::conflict, format("cannot mirror {}: ", log->describe()) + why};
}

void check_first_offsets(MirroredPartitions lanes) {
  for (const MirroredPartition* lane : lanes) {
    if (lane->from != nullptr && lane->from->names_offsets()) std::ignore = lane->first_offset();
  }
}

}  // namespace bark
