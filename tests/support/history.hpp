#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "record/record.hpp"

namespace bark {

// One record of a topic, known by its value.
struct LogEntry {
  PartitionId partition = 0;
  Offset offset;
  std::string value;

  friend bool operator==(const LogEntry&, const LogEntry&) = default;
};

// What the producers and readers of one topic sent, were acknowledged and read, to be compared with
// the final log. No two records may have the same value. Simulated and real runs both use it.
class History {
 public:
  // Call before the append. If the partition is given, the producer must leave no gap in it.
  void sent(const std::string& producer, const std::string& value,
            PartitionId partition = any_partition);
  // The record was acknowledged, perhaps with its offset.
  void acknowledged(const std::string& value);
  void acknowledged(const LogEntry& receipt);
  // The producer got an error which says that the record was not stored.
  void refused(const std::string& value);
  // The record may be removed by compaction, retention or damage.
  void may_vanish(const std::string& value);
  // The values, which were sent, are one transaction: the log must have all of them or none.
  void atomic(std::vector<std::string> values) { transactions_.push_back(std::move(values)); }
  // A reader got the record. A reader that restarts or seeks must use a new name.
  void read(const std::string& reader, const LogEntry& entry);

  [[nodiscard]] std::size_t sent_count() const { return sent_.size(); }

  // One line for each violated guarantee. `log` has each partition in the order in which it was
  // read.
  [[nodiscard]] std::vector<std::string> violations(const std::vector<LogEntry>& log) const;

 private:
  using Location = std::pair<PartitionId, Offset>;
  using Lines = std::vector<std::string>;
  using Locations = std::unordered_map<std::string, Location>;

  struct Sent {
    std::string producer;
    std::string value;
    PartitionId partition = any_partition;
    bool is_promised = false;
    bool is_refused = false;
    bool may_vanish = false;
  };

  Sent& find(const std::string& value) { return sent_.at(indexes_.at(value)); }
  Locations check_log(const std::vector<LogEntry>& log, Lines& lines) const;
  void check_producers(const Locations& locations, Lines& lines) const;
  void check_witnesses(const std::vector<LogEntry>& log, const Locations& locations,
                       Lines& lines) const;
  void check_transactions(const Locations& locations, Lines& lines) const;
  void check_readers(const std::vector<LogEntry>& log, Lines& lines) const;

  std::vector<Sent> sent_;
  std::unordered_map<std::string, std::size_t> indexes_;
  std::vector<std::vector<std::string>> transactions_;
  std::vector<LogEntry> witnessed_;  // by a receipt or a reader
  std::map<std::pair<std::string, PartitionId>, std::vector<Offset>> reads_;
};

}  // namespace bark
