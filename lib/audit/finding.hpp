#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/ids.hpp"
#include "fs/path.hpp"

namespace bark {

// One problem that verification found.
struct Finding {
  std::string topic;
  std::optional<PartitionId> partition;
  Path file;                         // empty if it is not about one file
  std::optional<FilePosition> byte;  // in that file
  OffsetRange offsets;               // the affected offsets; may be empty
  std::string problem;               // a clause, such as "the batch fails its CRC"

  // "FILE: byte 61: offsets 3 to 5: PROBLEM", without the parts that are not set.
  [[nodiscard]] std::string describe() const;
};

// The problems found, and how much was verified.
struct Verdict {
  std::vector<Finding> findings;
  std::vector<std::string> notes;  // remarks that do not fail the verification
  std::int64_t records = 0;
  std::int64_t bytes = 0;

  void add(const Verdict& other);
};

}  // namespace bark
