#include "jobs/mirror/target.hpp"

#include <tuple>

namespace bark {

Offset SourcePartition::resume_offset(std::optional<Offset> copied) const {
  if (!copied && from != nullptr) {
    const auto given = despite_retention(*log, [&] { return from->resolve_within(*log); });
    if (given) return *given;
  }
  const OffsetRange bounds = log->bounds();
  if (!copied) return bounds.begin;
  if (copied > bounds.end) {
    throw cannot_follow(format(
        "the copy ends at offset {} and the source at {}, so the source was made again or has lost "
        "records, or the copy was written to while it was promoted; start a new copy",
        *copied, bounds.end));
  }
  if (copied >= bounds.begin) return *copied;
  if (gaps == Gaps::fail) {
    throw cannot_follow(format("offsets {} to {} are gone from the source, and were never copied",
                               *copied, bounds.begin - 1) +
                        hint(Hint::mirror_missed_records));
  }
  context.reporter.warn(log->skipped_gap_warning({*copied, bounds.begin}));
  return bounds.begin;
}

Error SourcePartition::cannot_follow(const Message& why) const {
  return {ErrorKind::conflict, format("cannot mirror {}: ", log->describe()) + why};
}

void SourceTopic::check_start_offsets() const {
  for (const SourcePartition* source : partitions) {
    if (source->from != nullptr && source->from->names_offsets())
      std::ignore = source->resume_offset(std::nullopt);
  }
}

}  // namespace bark
