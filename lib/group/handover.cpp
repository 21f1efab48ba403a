#include "group/handover.hpp"

#include <algorithm>

#include "os/folder.hpp"
#include "os/process.hpp"
#include "partition/stored_log.hpp"

namespace bark {
namespace {

// They are appended in order, so this many of the first are there.
std::size_t batches_seen_in(StoredLog& log, const PendingLane& lane, std::int64_t producer_id) {
  std::size_t seen = 0;
  const OffsetRange bounds = log.bounds();
  const auto cursor = log.open_batches(std::max(lane.synced, bounds.begin));
  while (seen < lane.batches.size()) {
    const std::optional<BatchView> batch = cursor->next(bounds.end);
    if (!batch) break;
    if (batch->producer().id != producer_id) continue;
    for (std::size_t index = seen; index < lane.batches.size(); ++index) {
      if (lane.batches[index].view().producer().base_sequence != batch->producer().base_sequence) {
        continue;
      }
      seen = index + 1;
      break;
    }
  }
  return seen;
}

std::size_t batches_stored(const Topic& topic, PartitionId partition, const PendingLane& lane,
                           std::int64_t producer_id) {
  StoredLog log(topic.place(partition), ReadLevel::written, topic.directory().reporter());
  const std::size_t stored =
      despite_retention(log, [&] { return batches_seen_in(log, lane, producer_id); });
  // Only now: maintenance notes a sequence there before it takes the batch from under the scan.
  const PartitionState state = load_state(log.place());
  const auto noted = state.next_sequences.find(producer_id);
  if (noted == state.next_sequences.end()) return stored;
  for (std::size_t count = lane.batches.size(); count > stored; --count) {
    if (lane.batches[count - 1].view().next_sequence() == noted->second) return count;
  }
  return stored;
}

void append_missing(const Topic& destination, PendingChunk& chunk) {
  destination.prepare_to_write();
  TopicAppenders appenders(destination);
  for (auto& [partition, lane] : chunk.lanes) {
    // What the last owner appended may be torn, or only in the cache.
    appenders.settle(partition);
    const std::size_t stored =
        batches_stored(destination, partition, lane, chunk.ledger.producer_id);
    for (Batch& batch : std::span(lane.batches).subspan(stored)) appenders.append(partition, batch);
  }
  appenders.sync();
}

void finish_pending(GroupOffsets& offsets, PartitionId partition, const PendingFile& file) {
  std::optional<PendingChunk> chunk = file.load(offsets.committed(partition));
  if (!chunk) return;
  sync_folder(offsets.folder());  // its writer may have died before the name was durable
  const LogDirectory& directory = offsets.group().directory();
  const std::optional<Topic> destination = Topic::find(directory, chunk->ledger.destination);
  if (!destination || destination->id() != chunk->ledger.destination_id) {
    directory.reporter().warn(
        format("topic {} was deleted while a chunk of partition {} of {} was pending for it; the "
               "pipe goes on from its last commit",
               quote(chunk->ledger.destination), partition, quote(offsets.topic().name())));
    remove_path(file.path());
    return;
  }
  append_missing(*destination, *chunk);
  offsets.commit({{partition, chunk->end}});
  file.retire(*chunk);
}

}  // namespace

void Handover::claim(GroupOffsets& offsets, PartitionId partition) {
  const PendingFile file(offsets.folder(), partition);
  file.clear_draft();
  finish_pending(offsets, partition, file);
  const Topic& destination = appenders_.topic();
  ProducerLedger ledger = file.last_ledger().value_or(ProducerLedger{});
  if (ledger.destination_id != destination.id()) {
    // Small enough to pass through any JSON tool digit for digit.
    const auto producer_id = static_cast<std::int64_t>(random_number() >> 11U);
    ledger = {destination.name(), destination.id(), producer_id};
  }
  claims_.insert_or_assign({offsets.topic().name(), partition}, Claim{file, {std::move(ledger)}});
}

void Handover::store(const PartitionLog& source, Offset end, ChunkOutput output,
                     BatchOptions options) {
  auto& [file, chunk] = claims_.at({source.topic(), source.id()});
  if (output.empty()) return;
  chunk.end = end;
  for (auto& [partition, builders] : std::exchange(output, {})) {
    PendingLane& lane = chunk.lanes[partition];
    const std::optional<Head> head = load_head(appenders_.topic().place(partition));
    lane.synced = (head ? *head : appenders_.settle(partition)).synced.end.offset;
    std::int32_t& sequence = chunk.ledger.next_sequences[partition];
    for (BatchBuilder& builder : builders) {
      options.producer = {chunk.ledger.producer_id, 0, sequence};
      sequence = lane.batches.emplace_back(builder.finish(options)).view().next_sequence();
    }
  }
  file.save(chunk);
  for (auto& [partition, lane] : chunk.lanes) {
    for (Batch& batch : lane.batches) appenders_.append(partition, batch);
  }
  appenders_.sync();
}

std::vector<Buffer> Handover::retire(const PartitionLog& source) {
  auto& [file, chunk] = claims_.at({source.topic(), source.id()});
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
