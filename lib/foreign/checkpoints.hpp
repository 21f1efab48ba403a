#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "base/reporter.hpp"
#include "fs/disk.hpp"

// The text files in which a broker notes offsets.
namespace bark {

enum class BrokerState {
  stopped,  // cleanly, so its checkpoints are exact
  running,
  unknown,  // killed, or this is a copy
};

// What the root of a broker's directory says of one partition. A checkpoint may lag.
struct BrokerMarks {
  BrokerState state = BrokerState::unknown;
  // Listed only if it is above the first segment's base, or the topic has tiered storage.
  std::optional<Offset> log_start;
  std::optional<Offset> flushed;     // the recovery point
  std::optional<Offset> replicated;  // the high watermark

  // The partition is known to have reached this offset.
  [[nodiscard]] Offset highest() const { return std::max(flushed, replicated).value_or(Offset{}); }
};

// Reads each checkpoint of a root once for all partitions, and again when it has been replaced.
// Use from one thread.
class BrokerRoot {
 public:
  BrokerRoot(Path path, Reporter& reporter) : path_(std::move(path)), reporter_(reporter) {}

  [[nodiscard]] const Path& path() const { return path_; }
  // Throws if the log starts are unreadable, since deleted records would come back. It does
  // without the other checkpoints, and warns.
  [[nodiscard]] BrokerMarks marks(const std::string& topic, PartitionId id);
  // For a warning that would otherwise come for every partition of a topic.
  [[nodiscard]] bool is_first_warning_for(const std::string& topic) {
    return warned_topics_.insert(topic).second;
  }

 private:
  struct Checkpoint {
    FileStatus status;
    bool readable = true;
    std::map<std::string, Offset> offsets;  // by "topic partition"
  };
  enum class Need { required, optional };

  [[nodiscard]] std::optional<Offset> look_up(const std::string& file, const std::string& key,
                                              Need need);
  [[nodiscard]] BrokerState state() const;

  Path path_;
  Reporter& reporter_;
  std::map<std::string, Checkpoint> checkpoints_;  // by file name
  std::set<std::string> warned_topics_;
};

// Each leader epoch of a partition, by its first offset.
using LeaderEpochs = std::map<Offset, std::int64_t>;
// Empty if they are not known.
[[nodiscard]] LeaderEpochs read_leader_epochs(const Path& folder);

// From partition.metadata. Empty if that is not known.
[[nodiscard]] std::string read_broker_topic_id(const Path& folder);

}  // namespace bark
