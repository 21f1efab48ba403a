#pragma once

#include <functional>

#include "audit/seal.hpp"
#include "audit/topic_view.hpp"

// Both directions read a partition from its start to its end, as a consumer does.
namespace bark {

// All that is on the disk at the call. `topics` are names and globs. Damage throws.
[[nodiscard]] Seal make_seal(const LogDirectory& directory, const std::vector<std::string>& topics);

enum class SealVerdict {
  intact,
  expired,  // some or all of it is below the log start
  changed,
};

struct RangeCheck {
  PartitionId partition = 0;
  OffsetRange offsets;
  std::int64_t records = 0;  // that were sealed
  SealVerdict verdict = SealVerdict::intact;
  Message detail;  // a clause; empty if it is intact
};

using RangeVisitor = std::function<void(const RangeCheck&)>;

// Gives a verdict on each range of the partition, also where `open` fails because the partition is
// missing or damaged. If there are no ranges, only such a failure is given.
void check_seal(const SealedPartition& sealed,
                const std::function<std::unique_ptr<PartitionView>()>& open, Reporter& reporter,
                const RangeVisitor& visit);

}  // namespace bark
