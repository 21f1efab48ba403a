#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "fs/context.hpp"

// Reads the text files in which a broker records offsets and epochs.
namespace bark {

enum class BrokerState {
  stopped,  // cleanly, so its checkpoints are exact
  running,
  unknown,  // the broker was killed, or the directory is a copy
};

// One partition's entries in the checkpoint files of a broker's directory. They may lag the log.
struct BrokerCheckpoints {
  BrokerState state = BrokerState::unknown;
  // A broker lists this only if it is above the first segment's base, or with tiered storage.
  std::optional<Offset> log_start;
  std::optional<Offset> recovery_point;
  std::optional<Offset> high_watermark;

  // The partition is known to have reached this offset.
  [[nodiscard]] Offset highest() const {
    return std::max(recovery_point, high_watermark).value_or(Offset{});
  }
};

// The root of a broker's directory. It caches each checkpoint file for all partitions, until the
// file changes. Use from one thread.
class BrokerRoot {
 public:
  explicit BrokerRoot(Path path) : path_(std::move(path)) {}

  [[nodiscard]] const Path& path() const { return path_; }
  // Throws if the log start offsets are unreadable, since deleted records would reappear. Any
  // other unreadable checkpoint is ignored with a warning.
  [[nodiscard]] BrokerCheckpoints checkpoints(const std::string& topic, PartitionId id);
  // Returns true once for each topic, so that a warning is not repeated for every partition.
  [[nodiscard]] bool is_first_warning_for(const std::string& topic) {
    return warned_topics_.insert(topic).second;
  }

 private:
  struct CachedFile {
    FileStatus status;
    bool readable = true;
    std::map<std::string, Offset> offsets;  // by "topic partition"
  };
  enum class Need { required, optional };

  [[nodiscard]] std::optional<Offset> look_up(const std::string& file, const std::string& key,
                                              Need need);
  [[nodiscard]] BrokerState state() const;

  Path path_;
  std::map<std::string, CachedFile> files_;  // by name
  std::set<std::string> warned_topics_;
};

// Each leader epoch of a partition, by its first offset.
using LeaderEpochs = std::map<Offset, std::int64_t>;
// Returns an empty map if the epochs are unknown.
[[nodiscard]] LeaderEpochs read_leader_epochs(const Path& folder);

// Returns the id in partition.metadata, or "" if there is none.
[[nodiscard]] std::string read_broker_topic_id(const Path& folder);

}  // namespace bark
