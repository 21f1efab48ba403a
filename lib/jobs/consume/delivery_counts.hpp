#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "group/membership/membership.hpp"

namespace bark {

// How often a worker has died while it was running a range of one partition's records.
struct DeliveryCount {
  OffsetRange offsets;
  std::int64_t deaths = 0;
  bool was_alone = false;  // at the last death, the worker was running just this one record
};

// A partition's counts. A worker stores them before it starts a run, as they will stand if it dies,
// and again after the run.
class DeliveryCounts {
 public:
  DeliveryCounts() = default;
  // Loads what the partition's earlier owners left. If that is unreadable, it warns and has none.
  DeliveryCounts(Membership& membership, AssignmentId id, const PartitionLog& log);

  [[nodiscard]] bool has_any_from(Offset offset) const;
  [[nodiscard]] DeliveryCount of(Offset offset) const;
  // Stores `running` and the loaded counts that are not yet committed, unless nothing has changed.
  void store(Membership& membership, const Progress& committed, std::vector<DeliveryCount> running);

 private:
  std::vector<DeliveryCount> counts_;  // where they overlap, the greatest holds
  std::string stored_;                 // words BEGIN-END:DEATHS, with a final '!' for `was_alone`
};

}  // namespace bark
