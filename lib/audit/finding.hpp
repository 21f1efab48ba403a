#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/ids.hpp"
#include "fs/path.hpp"

namespace bark {

// One thing that an audit found wrong.
struct Finding {
  std::string topic;
  std::optional<PartitionId> partition;
  Path file;                         // empty if it is not about one file
  std::optional<FilePosition> byte;  // in that file
  OffsetRange offsets;               // those that it puts in doubt; may be empty
  std::string problem;               // a clause, such as "the batch fails its CRC"

  // "FILE: byte 61: offsets 3 to 5: PROBLEM", less the parts that it lacks.
  [[nodiscard]] std::string describe() const;
};

// What was checked, and what was wrong with it.
struct Verdict {
  std::vector<Finding> findings;
  std::vector<std::string> notes;  // worth a mention, and no fault
  std::int64_t records = 0;
  std::int64_t bytes = 0;

  void add(const Verdict& other);
};

}  // namespace bark
