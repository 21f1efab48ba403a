#pragma once

#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "partition/appender.hpp"
#include "partition/partition_log.hpp"
#include "record/batch_builder.hpp"

namespace bark {

// A record that owns its bytes, and can be compared.
struct OwnedRecord {
  Offset offset;
  Timestamp timestamp;
  std::optional<std::string> key;
  std::optional<std::string> value;
  std::string headers;  // encoded

  [[nodiscard]] static OwnedRecord of(const Record& record);
  [[nodiscard]] Record view() const;
  friend bool operator==(const OwnedRecord&, const OwnedRecord&) = default;
};

std::ostream& operator<<(std::ostream& out, const OwnedRecord& record);

[[nodiscard]] Batch batch_of(const std::vector<OwnedRecord>& records,
                             const BatchOptions& options = {});
[[nodiscard]] std::vector<OwnedRecord> records_of(BatchView batch);
[[nodiscard]] std::vector<OwnedRecord> records_of(PartitionLog& log, OffsetRange range);

inline void append_batch(Appender& appender, Batch& batch) {
  static_cast<void>(appender.append_if(batch, [](Offset) { return true; }));
}

}  // namespace bark
