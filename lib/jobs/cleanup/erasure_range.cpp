#include "jobs/cleanup/erasure_range.hpp"

#include "partition/stored_log.hpp"

namespace bark {
namespace {

bool is_by_offset(const std::optional<Position>& position) { return position && !position->time(); }

// A reader would take a missing or excessive offset to mean everything, which erasure must not.
Offset resolve_for_erasure(const Position& position, StoredLog& log) {
  // Trimmed records may still be on the disk.
  if (std::holds_alternative<Position::Beginning>(position.value())) return {0};
  const std::optional<Offset> offset = position.resolve(log);
  if (!offset) {
    fail(ErrorKind::usage, "nothing was erased: the list of offsets leaves out {}", log.describe());
  }
  if (*offset <= log.bounds().end) return *offset;
  fail(ErrorCode::offset_out_of_range, "nothing was erased: {} ends at offset {}, before {}{}",
       log.describe(), log.bounds().end, *offset, position.time_hint());
}

}  // namespace

ErasureRange::ErasureRange(std::span<const Topic> topics, const std::optional<Position>& from,
                           const std::optional<Position>& to) {
  if (from) times_.begin = from->time().value_or(times_.begin);
  if (to) times_.end = to->time().value_or(times_.end);
  if (!is_by_offset(from) && !is_by_offset(to)) return;
  std::vector<PartitionName> names;
  for (const Topic& topic : topics) {
    for (PartitionId id = 0; id < topic.partitions(); ++id) names.push_back({topic.name(), id});
  }
  if (from) from->check_against(names, names);
  if (to) to->check_against(names, names);
  for (const Topic& topic : topics) {
    for (PartitionId id = 0; id < topic.partitions(); ++id) {
      StoredLog log(topic.paths(id), ReadLevel::written, ReadUpTo::log_end);
      OffsetRange& range = offsets_[{topic.name(), id}] = Bounds().offsets;
      if (from && !from->time()) range.begin = resolve_for_erasure(*from, log);
      if (to && !to->time()) range.end = resolve_for_erasure(*to, log);
    }
  }
}

ErasureRange::Bounds ErasureRange::of(const Topic& topic, PartitionId id) const {
  if (offsets_.empty()) return {.times = times_};
  const auto found = offsets_.find({topic.name(), id});
  return {found != offsets_.end() ? found->second : OffsetRange(), times_};
}

}  // namespace bark
