#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "base/ids.hpp"
#include "base/limits.hpp"
#include "codec/compression.hpp"

// What is said to and by anything that appends to a topic, in a directory or on a cluster.
namespace bark {

// A condition on the partition. All of the records then go in as one batch, at the first flush, or
// not at all (ErrorKind::conflict). They must all belong to one partition.
struct Expectation {
  // Without a key, `offset` is the partition's next offset. With one, it is that of the key's
  // newest record, or nothing if the key must have none.
  std::optional<std::string> key;
  std::optional<Offset> offset;
};

struct SinkOptions {
  // How many partitions a missing topic is created with, or nothing if it is an error.
  std::optional<PartitionId> create_partitions = 1;
  std::optional<Codec> codec;  // in place of the topic's
  // For all records. Without it, a record's own partition counts, then its key.
  std::optional<PartitionId> partition;
  std::size_t batch_bytes = 256 * kib;
  bool receipts = false;
  std::optional<Expectation> expectation;
};

// What a parser must know of the topic.
struct SinkLimits {
  std::size_t record_bytes = 64 * mib;
  bool has_schema = false;
};

// A record that the topic does not accept: it is too large, names a partition that is not there, or
// does not meet the schema.
struct Refusal {
  std::size_t index = 0;  // among the records that were given
  std::string reason;     // in lower case, to follow "FILE:LINE: "
};

struct Receipt {
  PartitionId partition = 0;
  Offset offset;
};

}  // namespace bark
