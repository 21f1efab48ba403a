#pragma once

#include "codec/crc32c.hpp"
#include "codec/frame.hpp"
#include "fs/folder.hpp"
#include "group/offsets/pending_file.hpp"

namespace bark {

// Writes a pending chunk as a pipe of format 1 did.
inline void save_old_chunk(const PendingFile& file, const PendingChunk& chunk) {
  WireWriter producer;
  producer(chunk.end, chunk.destination, chunk.destination_id, chunk.producer_id);
  WireWriter index;
  std::string batches;
  for (const auto& [partition, pending] : chunk.partitions) {
    producer(partition, pending.batches.back().view().next_sequence());
    for (const Batch& batch : pending.batches) {
      const std::string_view bytes = batch.bytes.view();
      index(partition, pending.synced, static_cast<std::uint32_t>(bytes.size()), crc32c(bytes));
      batches += bytes;
    }
  }
  replace_file(file.path(), make_frame({"PROD", 1}, producer.bytes()) +
                                make_frame({"PEND", 1}, index.bytes()) + batches);
}

}  // namespace bark
