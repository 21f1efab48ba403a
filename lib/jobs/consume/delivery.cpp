#include "jobs/consume/delivery.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace bark {

AssignedPartition::AssignedPartition(const Assignment& assignment, const ReadRules& rules,
                                     OffsetRange range)
    : reader(*assignment.log, rules,
             {range.begin, std::min(range.end, assignment.log->bounds().end)}),
      until(range.end),
      sent(range.begin),
      delivered(range.begin),
      committed(assignment.from) {}

void AssignedPartition::catch_up() {
  if (!std::exchange(may_have_grown, false) || is_revoked || reader.end() >= until) return;
  if (!reader.held_time()) reader.catch_up(until);
}

void AssignedPartitions::commit() {
  std::vector<Progress> progress;
  for (const auto& [id, partition] : all) {
    if (partition.reader.is_deleted()) continue;  // its position is at the end, read or not
    if (partition.delivered > partition.committed) progress.push_back({id, partition.delivered});
  }
  if (progress.empty()) return;
  membership.commit(progress);
  for (const auto& [id, next] : progress) all.at(id).committed = next;
}

void AssignedPartitions::commit(AssignmentId id) {
  AssignedPartition& partition = all.at(id);
  const Progress progress{id, partition.delivered};
  membership.commit({&progress, 1});
  partition.committed = progress.next;
}

}  // namespace bark
