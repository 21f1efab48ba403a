#include "support/actors.hpp"

#include "append/topic_appenders.hpp"
#include "audit/verify.hpp"
#include "base/time.hpp"
#include "partition/stored_log.hpp"
#include "support/checks.hpp"
#include "support/simulated_disk.hpp"
#include "support/sweep.hpp"
#include "topic/lifecycle.hpp"

namespace bark {
namespace {

// Returns where each record was appended. The records are not yet durable.
std::vector<LogEntry> append_values(History& history, TopicAppenders& appenders,
                                    const std::string& producer, PartitionId partition,
                                    Workload workload) {
  std::vector<LogEntry> entries;
  BatchBuilder builder;
  while (std::ssize(entries) < workload.records) {
    std::string value = format("{}:{}", producer, history.sent_count());
    value.resize(std::max(value.size(), workload.value_bytes), '.');
    history.sent(producer, value, partition);
    builder.add({.timestamp = wall_time(), .value = value});
    entries.push_back({partition, Offset{std::ssize(entries)}, value});
  }
  Batch batch = builder.finish({});
  try {
    appenders.append(partition, batch);
  } catch (const Error&) {
    if (simulated_disk().victim_is_dead()) throw;
    for (const LogEntry& entry : entries) history.refused(entry.value);
    throw;
  }
  for (LogEntry& entry : entries) entry.offset = batch.view().base_offset() + entry.offset.value;
  return entries;
}

}  // namespace

LogDirectory simulated_directory(std::string_view path) {
  return LogDirectory(simulated_path(std::string(path)));
}

Topic open_topic(std::string_view name) { return Topic::open(simulated_directory(), name); }

Topic make_topic(std::string_view name, PartitionId partitions,
                 const std::vector<std::string>& settings) {
  NewTopic wanted{.partitions = partitions};
  for (const std::string& setting : settings) wanted.settings.assign(setting);
  return create_topic(simulated_directory(), name, wanted, IfExists::open);
}

void produce_values(History& history, std::string_view topic, std::string_view producer,
                    Workload workload) {
  // Each run counts as a new producer, with no ordering relative to earlier runs.
  const std::string process = format("{}{}", producer, history.sent_count());
  TopicAppenders appenders(open_topic(topic));
  appenders.topic().prepare_to_write();
  std::vector<LogEntry> unsynced;
  for (int done = 0; done < workload.batches;) {
    const PartitionId partition = done++ % appenders.topic().partitions();
    for (LogEntry& entry : append_values(history, appenders, process, partition, workload)) {
      unsynced.push_back(std::move(entry));
    }
    if (done % workload.batches_per_sync != 0 && done < workload.batches) continue;
    appenders.sync();
    if (simulated_disk().victim_is_dead()) return;
    for (const LogEntry& entry : std::exchange(unsynced, {})) history.acknowledged(entry);
  }
}

std::vector<LogEntry> read_topic(const Topic& topic) {
  std::vector<LogEntry> entries;
  for (PartitionId id = 0; id < topic.partitions(); ++id) {
    StoredLog log(topic.paths(id), ReadLevel::durable);
    const OffsetRange range = log.bounds();
    const std::unique_ptr<RecordCursor> cursor = log.open(range.begin);
    while (cursor->position() < range.end) {
      for (const Record& record : cursor->next(range.end)) {
        entries.push_back({id, record.offset, std::string(record.value.value_or(""))});
      }
    }
  }
  return entries;
}

void check_history(const History& history, const std::vector<LogEntry>& log) {
  std::string violations;
  for (const std::string& line : history.violations(log)) violations += line + "\n";
  REQUIRE_MESSAGE(violations.empty(), violations);
}

void check_verifies(std::string_view topic) {
  std::string findings;
  for (const Finding& finding : verify_topic(simulated_directory(), std::string(topic)).findings) {
    findings += finding.describe() + "\n";
  }
  REQUIRE_MESSAGE(findings.empty(), findings);
}

void check_topic(History& history, std::string_view topic) {
  const std::vector<LogEntry> log = read_topic(open_topic(topic));
  check_history(history, log);
  for (const LogEntry& entry : log) history.acknowledged(entry);
}

}  // namespace bark
