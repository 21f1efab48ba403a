#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "append/types.hpp"
#include "record/record.hpp"

namespace bark {

// What a sink's topic is like, for a caller whose options may have no effect on it.
struct SinkTopic {
  PartitionId partitions = 1;
  bool log_append_time = false;  // the log replaces each record's timestamp
};

// Where records go: one topic, in a directory or on a cluster. Use from one thread. Records that
// are not flushed when it is destroyed are dropped. After any throw, only the const members and
// sync() may be called; sync() then covers what was appended before the failure.
class Sink {
 public:
  Sink() = default;
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  virtual ~Sink() = default;

  [[nodiscard]] virtual const SinkLimits& limits() const = 0;
  [[nodiscard]] virtual SinkTopic topic() const = 0;

  // Copies the records into batches, and sends on those that fill up. It stops at the first record
  // that the topic does not accept: the ones before it are taken, and the rest may be added again.
  [[nodiscard]] virtual std::optional<Refusal> add(Records records) = 0;
  // Sends on all that was added, so that readers see it.
  virtual void flush() = 0;
  // Flushes, and returns when all of it is durable.
  virtual void sync() = 0;

  // The places of the records that sync() has covered since the last call, in the order in which
  // they were added. Empty unless SinkOptions::receipts is set.
  [[nodiscard]] virtual std::vector<Receipt> take_receipts() = 0;
  // How many records have reached the log.
  [[nodiscard]] virtual std::int64_t stored() const = 0;
  // How many records, from the first that was added, have all reached the log. It is less than
  // stored() where one partition is behind another, as after a failure.
  [[nodiscard]] virtual std::int64_t stored_prefix() const = 0;
};

}  // namespace bark
