#include "jobs/pipe/exactly_once_writer.hpp"

#include <utility>

#include "base/random.hpp"
#include "fs/folder.hpp"
#include "group/offsets/finish_pending.hpp"
#include "partition/end_checkpoint.hpp"

namespace bark {
namespace {

// `topic delete` marks the topic and then looks for pending chunks, and we save the chunk and then
// look for the mark. So either it waits for this chunk, or we append none of it.
bool save_unless_deleted(const PendingFile& file, const PendingChunk& chunk,
                         const PartitionPaths& source) {
  try {
    file.save(chunk);
  } catch (const Error&) {
    if (source.topic_exists()) throw;
  }
  if (source.topic_exists()) return true;
  remove_path(file.path());
  return false;
}

}  // namespace

void ExactlyOnceWriter::claim(GroupOffsets& offsets, PartitionId partition) {
  const PendingFile file(offsets.folder(), partition);
  file.clear_draft();
  finish_pending(offsets, partition);
  const Topic& destination = appenders_.topic();
  ProducerLedger ledger = file.last_ledger().value_or(ProducerLedger{});
  if (ledger.destination_id != destination.id()) {
    // Small enough to pass through any JSON tool digit for digit.
    const auto producer_id = static_cast<std::int64_t>(random_number() >> 11U);
    ledger = {destination.name(), destination.id(), producer_id};
  }
  claims_.insert_or_assign(
      {offsets.topic().name(), partition},
      Claim{offsets.topic().place(partition), file, PendingChunk{std::move(ledger)}});
}

void ExactlyOnceWriter::store(const PartitionLog& source, Offset end, ChunkOutput output,
                              BatchOptions options) {
  auto& [place, file, chunk] = claims_.at({source.topic(), source.id()});
  if (output.empty()) return;
  chunk.end = end;
  for (auto& [partition, builders] : std::exchange(output, {})) {
    PendingBatches& lane = chunk.lanes[partition];
    const std::optional<EndCheckpoint> head = load_head(appenders_.topic().place(partition));
    lane.synced = (head ? *head : appenders_.settle(partition)).synced.end.offset;
    std::int32_t& sequence = chunk.ledger.next_sequences[partition];
    for (BatchBuilder& builder : builders) {
      options.producer = {chunk.ledger.producer_id, 0, sequence};
      sequence = lane.batches.emplace_back(builder.finish(options)).view().next_sequence();
    }
  }
  if (!save_unless_deleted(file, chunk, place)) {
    chunk.lanes.clear();
    if (!on_deleted_(source)) throw place.deleted();
    return;
  }
  for (auto& [partition, lane] : chunk.lanes) {
    for (Batch& batch : lane.batches) appenders_.append(partition, batch);
  }
  appenders_.sync();
}

std::vector<Buffer> ExactlyOnceWriter::retire(const PartitionLog& source) {
  auto& [place, file, chunk] = claims_.at({source.topic(), source.id()});
  std::vector<Buffer> spare;
  if (chunk.lanes.empty()) return spare;
  for (auto& [partition, lane] : chunk.lanes) {
    for (Batch& batch : lane.batches) spare.push_back(std::move(batch.bytes));
  }
  chunk.lanes.clear();
  file.retire(chunk);
  return spare;
}

}  // namespace bark
