#include "jobs/consume/delivery.hpp"

#include <algorithm>
#include <vector>

namespace bark {

AssignedPartition::AssignedPartition(const Assignment& grant, const ReadRules& rules, Offset from)
    : reader(*grant.log, rules, {from, std::min(grant.until, grant.log->bounds().end)}),
      until(grant.until),
      given(from),
      delivered(from),
      committed(grant.from) {}

void AssignedPartition::catch_up() {
  if (!std::exchange(may_have_grown, false) || is_revoked || reader.end() >= until) return;
  reader.catch_up(until);
}

void AssignedPartitions::commit() {
  std::vector<Progress> progress;
  for (const auto& [id, share] : all_) {
    if (share.reader.is_deleted()) continue;  // its position is at the end, read or not
    if (share.delivered > share.committed) progress.push_back({id, share.delivered});
  }
  if (progress.empty()) return;
  membership_.commit(progress);
  for (const auto& [id, next] : progress) all_.at(id).committed = next;
}

void AssignedPartitions::commit(AssignmentId id) {
  AssignedPartition& share = all_.at(id);
  const Progress progress{id, share.delivered};
  membership_.commit({&progress, 1});
  share.committed = progress.next;
}

}  // namespace bark
