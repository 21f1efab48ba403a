#pragma once

#include <string>
#include <vector>

#include "support/history.hpp"
#include "topic/topic.hpp"

// The usual steps of a sweep, on the directory /log of the simulated disk. Each opens what it needs
// and closes it again, as a process would.
namespace bark {

// It never waits for a lock, and its warnings go nowhere.
[[nodiscard]] LogDirectory simulated_directory(std::string_view path = "/log");
[[nodiscard]] Topic open_topic(std::string_view name);
// Opens it if it is there. Settings are as a user types them: "segment.bytes=1k".
Topic make_topic(std::string_view name, PartitionId partitions = 1,
                 const std::vector<std::string>& settings = {});

struct Workload {
  int batches = 1;  // they go to the partitions in turn
  int records = 1;  // in each batch
  int batches_per_sync = 1;
  std::size_t value_bytes = 0;  // values are padded to this
};

// Appends values that start with `producer` and are new to the history, and notes there what it
// sent, what was refused and what was acknowledged. Failures pass through.
void produce_values(History& history, std::string_view topic, std::string_view producer,
                    Workload workload = {});

// Every record that a durable reader gets, partition by partition. A tombstone has the value "".
[[nodiscard]] std::vector<LogEntry> read_topic(const Topic& topic);

// REQUIREs that the history fits the log.
void check_history(const History& history, const std::vector<LogEntry>& log);
// REQUIREs that `bark inspect --verify` would find nothing.
void check_verifies(std::string_view topic);
// Reads the topic, checks the history against it, and adds that reading to the history: so all
// that it saw must be there at the next check.
void check_topic(History& history, std::string_view topic);

}  // namespace bark
