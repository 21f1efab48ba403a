#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "jobs/mirror/mirror.hpp"
#include "topic/topic.hpp"

// The two kinds of copy, as the mirror's loop sees them.
namespace bark {

// The topic that is copied.
struct MirrorOrigin {
  std::string name;
  std::string place;  // an absolute path, or kafka://HOST:PORT
  // Stays the same if the place moves: the topic's id, or else its cluster's. It may be empty.
  std::string id;
  PartitionId partitions = 0;
  std::optional<Topic> topic;  // if it is in a directory of ours
  bool is_whole = true;        // a broker's directory may hold only some of the partitions
};

// One of its partitions.
struct MirroredPartition {
  std::unique_ptr<PartitionLog> log;
  const Position* from = nullptr;
  Gaps gaps = Gaps::fail;
  Reporter* reporter = nullptr;

  // Where to start if none of it was ever copied.
  [[nodiscard]] Offset first_offset() const;
  // The same for a partition that the source got after the copy was started. All of its records
  // are new to the copy, so only a `from` that names offsets applies.
  [[nodiscard]] Offset first_offset_if_added() const;
  // Where to go on if all below `copied` was: there, or past a gap that may be skipped.
  [[nodiscard]] Offset offset_after(Offset copied) const;
  [[nodiscard]] Error cannot_follow(const Message& why) const;
};

using MirroredPartitions = std::span<const MirroredPartition* const>;

// Throws ErrorKind::not_found if a lane's `from` is an offset that its log does not have.
void check_first_offsets(MirroredPartitions lanes);

// Is told that some records went over, and up to which offset. Gives false to have the copying
// stop.
using MirrorTick = std::function<bool(Offset reached, std::int64_t records)>;

class MirrorTarget {
 public:
  MirrorTarget() = default;
  MirrorTarget(const MirrorTarget&) = delete;
  MirrorTarget& operator=(const MirrorTarget&) = delete;
  virtual ~MirrorTarget() = default;

  // Takes up what has changed about either topic.
  virtual void keep_up_with(const MirrorOrigin& origin) = 0;
  // Copies what is new, up to the end of the log's bounds. After the log has thrown
  // ErrorKind::not_found and was refreshed, it may be called again.
  virtual void copy(const MirroredPartition& lane, const MirrorTick& tick) = 0;
  // Makes what was copied durable, and the place to go on from too. A tick may call it.
  virtual void settle() = 0;
  // The last call, whether or not all went well.
  virtual void finish() { settle(); }
};

// Both create the topic if it is missing, unless check_first_offsets() throws.
[[nodiscard]] std::unique_ptr<MirrorTarget> open_directory_target(const LogDirectory& directory,
                                                                  const MirrorOrigin& origin,
                                                                  MirroredPartitions lanes);
[[nodiscard]] std::unique_ptr<MirrorTarget> open_cluster_target(const ClusterConfig& config,
                                                                const MirrorOrigin& origin,
                                                                MirroredPartitions lanes);

}  // namespace bark
