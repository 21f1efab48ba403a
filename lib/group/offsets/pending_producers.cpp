#include "group/offsets/pending_producers.hpp"

#include "fs/file.hpp"
#include "group/offsets/pending.hpp"

namespace bark {

std::set<std::int64_t> pending_producers(const LogDirectory& directory) {
  std::set<std::int64_t> ids;
  for (const Group& group : Group::all_in(directory)) {
    for (const Path& folder : group.topic_folders()) {
      for (const PartitionId partition : pending_partitions(folder)) {
        // As if it were committed, so that a file that is being retired is not taken for damage.
        const auto chunk = PendingFile(folder, partition).load(Offset::max());
        if (chunk) ids.insert(chunk->ledger.producer_id);
      }
      // Retiring a chunk does not sync the rename.
      if (const auto names = File::open_if_exists(folder, Access::read)) names->sync();
    }
  }
  return ids;
}

}  // namespace bark
