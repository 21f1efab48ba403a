#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "append/topic_appenders.hpp"
#include "group/offsets/group_offsets.hpp"
#include "group/offsets/pending.hpp"

namespace bark {

// The records that a chunk has given, by partition of the destination.
using ChunkOutput = std::map<PartitionId, std::vector<BatchBuilder>>;

// Puts the output of each chunk of a source into a destination exactly once, through any crash.
// For each chunk: store(), commit its end, retire(). After a throw it must not be used again.
class ExactlyOnceWriter {
 public:
  // Asked when store() finds its source deleted. If it says true, the chunk is dropped whole, and
  // otherwise store() throws.
  using OnDeleted = std::function<bool(const PartitionLog&)>;

  ExactlyOnceWriter(Topic destination, OnDeleted on_deleted)
      : appenders_(std::move(destination)), on_deleted_(std::move(on_deleted)) {}

  // The same topic, after a change.
  void update(Topic destination) { appenders_.update(std::move(destination)); }

  // On becoming the partition's owner. Finishes and commits the chunk that the last one left
  // pending, into whichever topic that was meant for.
  void claim(GroupOffsets& offsets, PartitionId partition);
  // Decides, durably, that this is the output of the source's records up to `end`. Then it appends
  // and syncs.
  void store(const PartitionLog& source, Offset end, ChunkOutput output, BatchOptions options);
  // Gives back the memory of the chunk's batches, to build the next ones in.
  [[nodiscard]] std::vector<Buffer> retire(const PartitionLog& source);

 private:
  struct Claim {
    PartitionPaths source;
    PendingFile file;
    PendingChunk chunk;  // the last one
  };

  TopicAppenders appenders_;
  OnDeleted on_deleted_;
  std::map<std::pair<std::string, PartitionId>, Claim> claims_;
};

}  // namespace bark
