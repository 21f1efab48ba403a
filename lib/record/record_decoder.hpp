#pragma once

#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "record/batch_view.hpp"
#include "record/tally.hpp"

namespace bark {

// Turns a batch into records, a slice at a time, so that memory does not follow a count that was
// read from a file. Malformed records throw ErrorKind::damaged, with a message that names no place:
// the caller knows the file.
class RecordDecoder {
 public:
  // The records view the batch's bytes, or this decoder's if the batch is compressed. Either way
  // their bytes last until the next start().
  void start(BatchView batch, PartitionId partition = any_partition);

  // The next records, or none at the end of the batch. The span lasts until the next call, and the
  // caller may reorder or overwrite it.
  [[nodiscard]] std::span<Record> next();

  // The decompressed bytes of the records that next() has not yet given.
  [[nodiscard]] std::string_view rest() const { return rest_; }
  // Drops those records.
  void skip_rest();

  // Decodes a whole batch, and counts its records that lie below `end`.
  [[nodiscard]] Tally tally(BatchView batch, Offset end = Offset::max());

 private:
  Buffer inflated_;
  std::vector<Record> slice_;
  std::string_view rest_;
  std::int64_t left_ = 0;
  std::int64_t previous_delta_ = -1;
  std::int64_t last_delta_ = 0;
  Record base_;  // what the batch's header says of each record
};

}  // namespace bark
