#pragma once

#include <optional>
#include <vector>

#include "record/record_store.hpp"
#include "stream/filtered_reader.hpp"

namespace bark {

// Up to this many readers can each keep a batch and its files open.
[[nodiscard]] std::size_t most_open_readers();

// Records that follow each other in one partition.
struct Run {
  const PartitionLog* log;
  Records records;
};

// Interleaves partitions by timestamp, each in its own order. Of equal times, the earlier reader's
// go first. Any number of readers fit in one budget of memory and descriptors: when there are many,
// each keeps a copy of its next few records and closes its files. The readers must outlive it.
class Merge {
 public:
  explicit Merge(const std::vector<FilteredReader*>& readers);

  // It lasts until the next call. Nothing when every reader is at its end.
  [[nodiscard]] std::optional<Run> next();

 private:
  struct Lane {
    FilteredReader* reader;
    Records waiting;
    RecordStore copies;
  };
  struct Front {
    Timestamp time;
    std::size_t lane;
    friend auto operator<=>(const Front&, const Front&) = default;
  };

  void refill(Lane& lane) const;
  void enqueue(std::size_t lane);

  std::vector<Lane> lanes_;
  std::vector<Front> fronts_;         // a heap, earliest first
  std::optional<std::size_t> taken_;  // the lane of the last run, which is not in the heap
  std::optional<std::size_t> share_;  // of memory for each lane's copies, if there are many
};

}  // namespace bark
