#pragma once

#include <optional>
#include <vector>

#include "fs/context.hpp"
#include "record/record_store.hpp"
#include "stream/filtered_reader.hpp"

namespace bark {

// How many readers may each keep a batch in memory and their files open.
[[nodiscard]] std::size_t max_open_readers(const Budget& budget);
// Whether `reader`, as one of `readers`, may keep its batch and its files.
[[nodiscard]] bool may_stay_open(const FilteredReader& reader, std::size_t readers,
                                 const Budget& budget);

struct TopicRecords {
  std::string_view topic;
  Records records;
};

// Merges partitions by timestamp, and keeps the order within each. On a tie the lower offset goes
// first, which is close to the order in which a round-robin producer wrote the records.
//
// Any number of readers fit in the budget. An input that may not stay open copies its next few
// records and suspends its reader. If the next record is too large to copy, only its time and
// offset stay in the heap, and it is read again in its turn. The readers must outlive the merge.
class Merge {
 public:
  Merge(const std::vector<FilteredReader*>& readers, const Budget& budget);

  // The next records, which last until the next call, or nullopt once every reader is at its end.
  [[nodiscard]] std::optional<TopicRecords> next();

 private:
  struct MergeInput {
    FilteredReader* reader;
    std::size_t first_of_topic;  // the index of the topic's first input, which is quick to compare
    Records waiting;             // is empty, for an input in the heap, if it must be read again
    Records read_ahead;          // came from the reader after a record that was read again
    RecordStore copies;
  };
  // The next record of an input.
  struct HeapEntry {
    Timestamp time;
    Offset offset;
    std::size_t input;
    friend auto operator<=>(const HeapEntry&, const HeapEntry&) = default;
  };

  void refill(std::size_t index);
  void copy_next_records(MergeInput& input, Records records) const;
  [[nodiscard]] bool load_top();
  void pop_top();
  void replace_top(HeapEntry entry);

  const Budget& budget_;
  std::vector<MergeInput> inputs_;
  std::vector<HeapEntry> heap_;         // earliest first
  std::optional<std::size_t> drained_;  // an input that is out of the heap until it is refilled
  std::size_t copy_bytes_ = 0;          // the limit for each input's copies
  bool has_many_inputs_ = false;
  std::vector<Record> run_;
};

}  // namespace bark
