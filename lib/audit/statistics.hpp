#pragma once

#include <optional>
#include <set>

#include "audit/distributions.hpp"
#include "audit/heavy_keys.hpp"
#include "base/reporter.hpp"
#include "partition/batch_log.hpp"

namespace bark {

struct PartitionLoad {
  PartitionId id = 0;
  std::int64_t records = 0;
  std::int64_t bytes = 0;  // of keys, values and headers
  std::optional<HeavyKey> top_key;
};

// What a consumer would get from a topic, or from a part of it.
struct TopicStatistics {
  std::int64_t records = 0;
  std::int64_t tombstones = 0;  // these three are among the records
  std::int64_t keyless = 0;
  std::int64_t untimed = 0;
  // Of the batches that hold the records: as they are, and as they would be with no codec.
  std::int64_t stored_bytes = 0;
  std::int64_t plain_bytes = 0;
  std::set<Codec> codecs;
  TimeDistribution times;
  SizeDistribution value_sizes;
  HeavyKeys keys;
  std::vector<PartitionLoad> partitions;

  // Reads the range of one more partition.
  void add(BatchLog& log, OffsetRange range, Reporter& reporter);

  // How many times the mean of the others the partition holds. Nothing if they hold no records.
  [[nodiscard]] std::optional<double> skew_of(const PartitionLoad& load) const;
  // The largest, if it holds at least twice the mean of the others, and too much for chance.
  [[nodiscard]] std::optional<PartitionLoad> hot_partition() const;

 private:
  void add(const Record& record, PartitionLoad& load, HeavyKeys& own_keys);
};

}  // namespace bark
