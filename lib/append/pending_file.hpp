#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fs/path.hpp"
#include "record/batch_builder.hpp"

namespace bark {

// The producer id and next sequences of one source partition.
struct ProducerLedger {
  std::string destination;
  std::string destination_id;
  std::int64_t producer_id = 0;
  std::map<PartitionId, std::int32_t> next_sequences;  // by destination partition
};

// What a chunk adds to one partition of the destination.
struct PendingBatches {
  Offset synced;  // the partition's synced end beforehand, below which no batch can land
  std::vector<Batch> batches;
};

// The output of one chunk of a source partition.
struct PendingChunk {
  ProducerLedger ledger;  // as it is after this chunk
  Offset end;             // in the source
  std::map<PartitionId, PendingBatches> partitions;
};

// The write-ahead file of one source partition. While it is named PARTITION.pending, it holds a
// chunk that is decided but may be missing from the destination. Retiring the chunk truncates the
// file to the producer state, and renames it PARTITION.producer. Only the partition's owner writes.
class PendingFile {
 public:
  PendingFile(const Path& folder, PartitionId partition);

  [[nodiscard]] const Path& path() const { return path_; }

  // Atomic and durable.
  void save(const PendingChunk& chunk) const;
  // Returns nullopt if no chunk is pending, and throws ErrorKind::damaged if the file is
  // unreadable. A half-retired chunk has no batches, and is accepted only if `committed` has
  // reached its end.
  [[nodiscard]] std::optional<PendingChunk> load(std::optional<Offset> committed) const;
  // Call once the chunk is committed. A power cut may make it pending again, which is harmless.
  void retire(const PendingChunk& chunk) const;
  // Removes the temporary file of an interrupted save().
  void remove_draft() const;

  // These return nullopt if the file is missing or unreadable.
  [[nodiscard]] std::optional<ProducerLedger> pending_producer() const;
  [[nodiscard]] std::optional<ProducerLedger> retired_producer() const;

 private:
  Path path_;
  Path retired_path_;
};

// The partitions that have a pending file in the folder, ascending.
[[nodiscard]] std::vector<PartitionId> pending_partitions(const Path& folder);

// A pending file, a draft of one, or a retired file that still has its batches.
struct FileWithRecords {
  Path path;
  std::optional<std::string> destination_id;  // nullopt if the file is unreadable
};

[[nodiscard]] std::vector<FileWithRecords> files_with_records(const Path& folder);

}  // namespace bark
