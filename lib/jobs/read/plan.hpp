#pragma once

#include <functional>
#include <vector>

#include "jobs/read/options.hpp"
#include "stream/discovery.hpp"
#include "stream/newest.hpp"

namespace bark {

// The partitions that a job without a group reads, each open and with its range of offsets. A
// follower's logs are watched, with their indexes in parts() as tokens. `source` and `options` must
// outlive the plan.
class ReadPlan {
 public:
  // The ranges end where the logs end now. A follower's topics may be missing.
  ReadPlan(Source& source, const ReadOptions& options, std::function<void()> on_idle);
  ReadPlan(const ReadPlan&) = delete;
  ReadPlan& operator=(const ReadPlan&) = delete;
  ~ReadPlan() = default;

  // The rules' filter includes the times of `from` and `to`.
  [[nodiscard]] const ReadRules& rules() const { return rules_; }
  [[nodiscard]] const std::vector<LogRange>& parts() const { return parts_; }
  [[nodiscard]] const PartitionDiscovery& discovery() const { return discovery_; }

  // With `newest`, each range starts out with that many records. This cuts them to that many in
  // all.
  void keep_newest();
  // Adds the partitions that have appeared, to be read from their beginnings.
  void add_new_partitions();
  // Resets the log of a deleted partition to null. Its reader must be destroyed first.
  void close(std::size_t index);

 private:
  void add_part(const PartitionName& name);
  void warn_if_to_means_a_time() const;
  [[nodiscard]] OffsetRange range_of(PartitionLog& log);
  [[nodiscard]] Offset start_of(PartitionLog& log, const Position& from) const;

  Source& source_;
  const ReadOptions& options_;
  Reporter& reporter_ = source_.context().reporter;
  PartitionDiscovery discovery_{source_, options_.selection};
  ReadRules rules_;
  std::vector<LogRange> parts_;
  std::int64_t rewound_records_ = 0;  // in all ranges together, with `newest`
};

// Ends a job that has timed out after `records` records. Throws ErrorKind::timed_out if the options
// have a limit, since that was not reached.
void fail_if_limited(const ReadOptions& options, std::int64_t records);

}  // namespace bark
