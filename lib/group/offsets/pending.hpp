#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "group/offsets/group.hpp"
#include "record/batch_builder.hpp"

// What `pipe` keeps for each source partition, beside the group's offsets. PARTITION.pending is the
// output of a chunk that is decided and may not be in its destination yet. Once it is, the file is
// cut down to its ledger and becomes PARTITION.producer. Only the partition's owner writes either.
namespace bark {

// Who a source partition is to its destination.
struct ProducerLedger {
  std::string destination;
  std::string destination_id;
  std::int64_t producer_id = 0;
  std::map<PartitionId, std::int32_t> next_sequences;  // by partition of the destination
};

// What a chunk adds to one partition of the destination.
struct PendingBatches {
  Offset synced;  // none of the batches can land below this
  std::vector<Batch> batches;
};

struct PendingChunk {
  ProducerLedger ledger;  // as it is after this chunk
  Offset end;             // in the source
  std::map<PartitionId, PendingBatches> lanes;
};

class PendingFile {
 public:
  PendingFile(const Path& topic_folder, PartitionId partition);

  [[nodiscard]] const Path& path() const { return path_; }

  // Durably, and all or nothing.
  void save(const PendingChunk& chunk) const;
  // Nothing if no chunk is pending. One that was being retired has no lanes. Throws
  // ErrorKind::damaged if it is unreadable. `committed` is the group's offset.
  [[nodiscard]] std::optional<PendingChunk> load(std::optional<Offset> committed) const;
  // Once the chunk is committed. After a power cut it may be pending again, which does no harm.
  void retire(const PendingChunk& chunk) const;
  // Removes what a save() that was cut short has left.
  void clear_draft() const;
  // Of the last chunk that was retired. Nothing if it is unreadable: a new producer id is then as
  // good.
  [[nodiscard]] std::optional<ProducerLedger> last_ledger() const;
  // Of the pending chunk. Nothing if there is none, or if it is unreadable.
  [[nodiscard]] std::optional<std::string> destination_id() const;

 private:
  Path path_;
  Path ledger_path_;
};

// Ascending.
[[nodiscard]] std::vector<PartitionId> pending_partitions(const Path& topic_folder);
// For whoever would move the partition's offset, and is not its pipe.
void refuse_if_pending(const Group& group, const Path& topic_folder, PartitionId partition);

// The files of all groups that may hold records on their way from one topic to another, as they
// were when this was made.
class PendingIndex {
 public:
  explicit PendingIndex(const LogDirectory& directory);

  // Those that have the topic as their source or destination, and those that are unreadable.
  [[nodiscard]] std::vector<Path> files_for(const std::string& topic_id) const;

 private:
  void add(const Path& topic_folder, const std::string& name);

  std::map<std::string, std::vector<Path>> by_topic_id_;
  std::vector<Path> unreadable_;
};

}  // namespace bark
