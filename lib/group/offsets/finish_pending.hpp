#pragma once

#include <string_view>

#include "group/offsets/group_offsets.hpp"

// Finishing the chunks that `pipe` has left pending: by the next pipe, or by a command that is
// about to make that impossible. No transform runs again.
namespace bark {

// Appends the batches that the destination lacks, commits the chunk and retires its file. A chunk
// whose destination was deleted is dropped with a warning. The caller owns the partition.
void finish_pending(GroupOffsets& offsets, PartitionId partition);

// These do that for every group. They wait for a running pipe to finish its own chunk, and throw
// ErrorKind::busy if that, or a lock of the destination, takes longer than the lock timeout.
void finish_chunks_from(const LogDirectory& directory, std::string_view source_id);
void finish_chunks_into(const LogDirectory& directory, std::string_view destination_id);

// The same for one group's folder for a source, which may have been deleted.
void finish_chunks_in(const Group& group, const Path& topic_folder);

}  // namespace bark
