#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fs/path.hpp"
#include "record/batch_builder.hpp"

// The file PARTITION.pending, beside a group's offsets. A pipe of format 1 kept its chunk there,
// and such a chunk is still finished. Today's pipe keeps its chunks in the journal, which a format
// 1 program cannot see. So it puts a fence there instead: a frame that such a program refuses.
namespace bark {

// What a chunk adds to one partition of the destination.
struct PendingBatches {
  Offset synced;  // the partition's synced end beforehand, below which no batch can land
  std::vector<Batch> batches;
};

// The output of one chunk of a source partition, in format 1.
struct PendingChunk {
  Offset end;  // in the source
  std::string destination;
  std::string destination_id;
  std::int64_t producer_id = 0;
  std::map<PartitionId, PendingBatches> partitions;
};

// Only the partition's owner changes the file.
class PendingFile {
 public:
  PendingFile(const Path& folder, PartitionId partition);

  [[nodiscard]] const Path& path() const { return path_; }

  // Atomic and durable.
  void save_fence() const;
  [[nodiscard]] bool is_fence() const;

  // Returns nullopt if no chunk is pending, and throws ErrorKind::damaged if the file is
  // unreadable. A half-retired chunk has no batches, and is accepted only if `committed` has
  // reached its end.
  [[nodiscard]] std::optional<PendingChunk> load(std::optional<Offset> committed) const;
  // Returns the chunk without its batches, or nullopt if none is pending or it is unreadable.
  [[nodiscard]] std::optional<PendingChunk> peek() const;
  // Call once the chunk is committed. The file's first frame stays, as PARTITION.producer, for a
  // format 1 pipe to go on from. A power cut may make the chunk pending again, which is harmless.
  void retire() const;
  // Removes the temporary file of an interrupted save.
  void remove_draft() const;

 private:
  Path path_;
  Path retired_path_;
};

// The partitions that have a pending file in the folder, ascending.
[[nodiscard]] std::vector<PartitionId> pending_partitions(const Path& folder);

// A pending chunk, a draft of one, or a retired file that still has its batches.
struct FileWithRecords {
  Path path;
  std::optional<std::string> destination_id;  // nullopt if the file is unreadable
};

[[nodiscard]] std::vector<FileWithRecords> files_with_records(const Path& folder);

}  // namespace bark
