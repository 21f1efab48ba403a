#pragma once

#include <memory>
#include <optional>

#include "base/reporter.hpp"
#include "stream/deleted_topics.hpp"
#include "stream/position.hpp"
#include "stream/source.hpp"

namespace bark {

struct TableOptions {
  std::optional<Position> from;
  std::optional<Position> to;
  std::int64_t memory_bytes = 0;
  Reporter* skip_missing = nullptr;  // as in ReadRules
  DeletedTopics* deleted = nullptr;  // if set, it may excuse a topic that is deleted meanwhile
};

// Thrown by a table's cursor when a row is no longer in the log: its key was written again after
// the table was fixed, and compaction has run since.
class TableOvertaken : public Error {
 public:
  using Error::Error;
};

// The partitions of `source` as tables: each holds its keys' last records before `to`, without
// tombstones, and its records that have no key. They are found here and now, and each of `names`
// can be opened once. `source` must outlive it.
[[nodiscard]] std::unique_ptr<Source> open_tables(Source& source,
                                                  const std::vector<PartitionName>& names,
                                                  const TableOptions& options, Reporter& reporter);

}  // namespace bark
