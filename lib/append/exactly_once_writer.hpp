#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "append/pending_file.hpp"
#include "append/topic_appenders.hpp"
#include "partition/partition_log.hpp"

// Appends the output of each chunk of a source partition exactly once, through any crash:
//  1. store() stamps the batches with a producer id and sequences, and saves them in a PendingFile.
//     That decides the chunk. It then appends the batches and syncs.
//  2. The caller commits the chunk's end as its source offset.
//  3. retire() truncates the file.
// After a crash, append_missing_batches() uses the sequences to skip what was already appended.
namespace bark {

// A chunk's records, by destination partition.
using ChunkOutput = std::map<PartitionId, std::vector<BatchBuilder>>;

// After a throw, the writer must not be used again.
class ExactlyOnceWriter {
 public:
  // Called if store() finds that the source was deleted. It returns true to drop the whole chunk,
  // or false to make store() throw.
  using OnDeleted = std::function<bool(const PartitionLog&)>;

  ExactlyOnceWriter(Topic destination, OnDeleted on_deleted)
      : appenders_(std::move(destination)), on_deleted_(std::move(on_deleted)) {}

  // Call after the destination's settings or partitions have changed.
  void update(Topic destination) { appenders_.update(std::move(destination)); }

  // The caller owns the source partition, and has finished any chunk that was pending in `file`.
  void add_source(const PartitionPaths& paths, const PendingFile& file);
  // `output` stands for the source's records up to `end`.
  void store(const PartitionLog& log, Offset end, ChunkOutput output, BatchOptions options);
  // Returns the memory of the chunk's batches, for reuse.
  [[nodiscard]] std::vector<Buffer> retire(const PartitionLog& log);

 private:
  struct SourcePartition {
    PartitionPaths paths;
    PendingFile file;
    PendingChunk last_chunk;
  };

  TopicAppenders appenders_;
  OnDeleted on_deleted_;
  std::map<std::pair<std::string, PartitionId>, SourcePartition> sources_;
};

// Appends those batches of an interrupted chunk that the destination lacks, and syncs.
void append_missing_batches(const Topic& destination, PendingChunk& chunk);

}  // namespace bark
