#pragma once

#include <functional>

#include "audit/seal.hpp"
#include "audit/topic_view.hpp"

// Makes and checks seals. Both read each partition from start to end, as a consumer does.
namespace bark {

// Seals the records that are durable at the call. `topics` are names and globs. Throws on damage.
// A topic that is deleted meanwhile is left out with a note, unless it was named.
[[nodiscard]] Seal make_seal(const LogDirectory& directory, const std::vector<std::string>& topics);

enum class SealVerdict {
  intact,
  expired,  // some or all of the range is below the log start offset
  changed,
};

struct RangeCheck {
  PartitionId partition = 0;
  OffsetRange offsets;
  std::int64_t records = 0;  // according to the seal
  SealVerdict verdict = SealVerdict::intact;
  Message detail;  // why the range is not intact
};

using RangeVisitor = std::function<void(const RangeCheck&)>;

// Visits each range's result. If `open` fails because the partition is missing or damaged, every
// range counts as changed, and a partition with no ranges gets one such result.
void check_seal(const SealedPartition& sealed,
                const std::function<std::unique_ptr<PartitionView>()>& open, Reporter& reporter,
                const RangeVisitor& visit);

}  // namespace bark
