#pragma once

#include <string>
#include <vector>

#include "support/history.hpp"
#include "topic/topic.hpp"

// The usual steps of a sweep, on the directory /log of the simulated disk. Each opens what it needs
// and closes it again, as a process would.
namespace bark {

// The directory never waits for a lock, and drops its warnings.
[[nodiscard]] LogDirectory simulated_directory(std::string_view path = "/log");
[[nodiscard]] Topic open_topic(std::string_view name);
// Creates the topic, or opens an existing one. Settings are as a user types them:
// "segment.bytes=1k".
Topic make_topic(std::string_view name, PartitionId partitions = 1,
                 const std::vector<std::string>& settings = {});

struct Workload {
  int batches = 1;  // sent to the partitions round-robin
  int records = 1;  // in each batch
  int batches_per_sync = 1;
  std::size_t value_bytes = 0;  // values are padded to this
};

// Appends unique values that start with `producer`, and records in the history which were sent,
// refused and acknowledged. Errors propagate.
void produce_values(History& history, std::string_view topic, std::string_view producer,
                    Workload workload = {});

// Every record that a durable reader gets, partition by partition. A tombstone has the value "".
[[nodiscard]] std::vector<LogEntry> read_topic(const Topic& topic);

// REQUIREs that the log is consistent with the history.
void check_history(const History& history, const std::vector<LogEntry>& log);
// REQUIREs that `bark inspect --verify` would find nothing.
void check_verifies(std::string_view topic);
// Checks the topic against the history, and marks every record that it read as acknowledged, so
// that the next check requires it too.
void check_topic(History& history, std::string_view topic);

}  // namespace bark
