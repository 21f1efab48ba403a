#pragma once

#include <optional>
#include <vector>

#include "record/record_store.hpp"
#include "stream/filtered_reader.hpp"

namespace bark {

// Up to this many readers can each keep a batch and its files open.
[[nodiscard]] std::size_t most_open_readers();

// Whether a reader may keep its batch and its files, as one of so many.
[[nodiscard]] bool may_stay_open(const FilteredReader& reader, std::size_t readers);

// Records of one topic, in the merged order.
struct Run {
  std::string_view topic;
  Records records;
};

// Interleaves partitions by timestamp, each in its own order. Of equal times the lower offset goes
// first, which comes near to the order in which a producer dealt them out.
//
// Any number of readers fit in one budget of memory and descriptors: one that may not stay open
// keeps a copy of its next few records and closes its files. Of a record that is too large to copy
// it keeps only the time and the offset, and reads it again when its turn comes. The readers must
// outlive it.
class Merge {
 public:
  explicit Merge(const std::vector<FilteredReader*>& readers);

  // It lasts until the next call. Nothing when every reader is at its end.
  [[nodiscard]] std::optional<Run> next();

 private:
  struct Lane {
    FilteredReader* reader;
    std::size_t first_of_topic;  // the lane that stands for its topic
    Records waiting;   // none, while the lane is in the heap, if its front is not in memory
    Records unsorted;  // what the reader gave after a record that was read again
    RecordStore copies;
  };
  struct Front {
    Timestamp time;
    Offset offset;
    std::size_t lane;
    friend auto operator<=>(const Front&, const Front&) = default;
  };

  void refill(std::size_t index);
  void copy_next_records(Lane& lane, Records records) const;
  [[nodiscard]] bool load_front();
  void push_front(const Record& record, std::size_t index);
  void pop_front();
  void sink_top(Front front);

  std::vector<Lane> lanes_;
  std::vector<Front> fronts_;         // a heap, earliest first
  std::optional<std::size_t> spent_;  // a lane that is out of the heap until it is refilled
  std::size_t share_ = 0;             // of memory for each lane's copies
  bool has_many_lanes_ = false;
  std::vector<Record> run_;
};

}  // namespace bark
