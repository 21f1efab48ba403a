#include "append/exactly_once_writer.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "base/random.hpp"
#include "fs/folder.hpp"
#include "partition/end_checkpoint.hpp"
#include "partition/stored_log.hpp"

namespace bark {
namespace {

// A deletion marks the topic and then checks for pending chunks, while this saves the chunk and
// then checks for the mark. So either the deletion waits for the chunk, or none of it is appended.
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

// Batches are appended in order, so finding one proves that all the earlier ones were appended.
std::size_t count_batches_in_log(StoredLog& log, const PendingBatches& pending,
                                 std::int64_t producer_id) {
  const auto sequence_of = [](const Batch& batch) { return batch.view().producer().base_sequence; };
  const OffsetRange bounds = log.bounds();
  const auto cursor = log.open_batches(std::max(pending.synced, bounds.begin));
  auto missing = pending.batches.begin();
  while (missing != pending.batches.end()) {
    const std::optional<BatchView> batch = cursor->next(bounds.end);
    if (!batch) break;
    if (batch->producer().id != producer_id) continue;
    const auto found = std::ranges::find(missing, pending.batches.end(),
                                         batch->producer().base_sequence, sequence_of);
    if (found != pending.batches.end()) missing = found + 1;
  }
  return missing - pending.batches.begin();
}

// Also counts batches that were appended, and that maintenance has since removed.
std::size_t count_appended_batches(const PartitionPaths& paths, const PendingBatches& pending,
                                   std::int64_t producer_id) {
  StoredLog log(paths, ReadLevel::written);
  const std::size_t in_log =
      despite_retention(log, [&] { return count_batches_in_log(log, pending, producer_id); });
  // Load the state after the scan: maintenance records a sequence before it removes the batch.
  const PartitionState state = load_state(paths);
  const auto recorded = state.next_sequences.find(producer_id);
  if (recorded == state.next_sequences.end()) return in_log;
  for (std::size_t count = pending.batches.size(); count > in_log; --count) {
    if (pending.batches[count - 1].view().next_sequence() == recorded->second) return count;
  }
  return in_log;
}

}  // namespace

void ExactlyOnceWriter::add_source(const PartitionPaths& paths, const PendingFile& file) {
  const Topic& destination = appenders_.topic();
  ProducerLedger ledger = file.retired_producer().value_or(ProducerLedger{});
  if (ledger.destination_id != destination.id()) {
    // An id of 53 bits survives JSON tools that hold numbers as doubles.
    const auto producer_id = static_cast<std::int64_t>(random_number() >> 11U);
    ledger = {destination.name(), destination.id(), producer_id};
  }
  sources_.insert_or_assign({paths.topic, paths.id},
                            SourcePartition{paths, file, PendingChunk{std::move(ledger)}});
}

void ExactlyOnceWriter::store(const PartitionLog& log, Offset end, ChunkOutput output,
                              BatchOptions options) {
  auto& [paths, file, chunk] = sources_.at({log.topic(), log.id()});
  if (output.empty()) return;
  chunk.end = end;
  for (auto& [partition, builders] : std::exchange(output, {})) {
    PendingBatches& pending = chunk.partitions[partition];
    const std::optional<EndCheckpoint> checkpoint = load_head(appenders_.topic().paths(partition));
    pending.synced =
        (checkpoint ? *checkpoint : appenders_.recover_and_sync(partition)).synced.end.offset;
    std::int32_t& sequence = chunk.ledger.next_sequences[partition];
    for (BatchBuilder& builder : builders) {
      options.producer = {chunk.ledger.producer_id, 0, sequence};
      sequence = pending.batches.emplace_back(builder.finish(options)).view().next_sequence();
    }
  }
  if (!save_unless_deleted(file, chunk, paths)) {
    chunk.partitions.clear();
    if (!on_deleted_(log)) throw paths.deleted();
    return;
  }
  for (auto& [partition, pending] : chunk.partitions) {
    for (Batch& batch : pending.batches) appenders_.append(partition, batch);
  }
  appenders_.sync();
}

std::vector<Buffer> ExactlyOnceWriter::retire(const PartitionLog& log) {
  auto& [paths, file, chunk] = sources_.at({log.topic(), log.id()});
  std::vector<Buffer> spare;
  if (chunk.partitions.empty()) return spare;
  for (auto& [partition, pending] : std::exchange(chunk.partitions, {})) {
    for (Batch& batch : pending.batches) spare.push_back(std::move(batch.bytes));
  }
  file.retire(chunk);
  return spare;
}

void append_missing_batches(const Topic& destination, PendingChunk& chunk) {
  destination.prepare_to_write();
  TopicAppenders appenders(destination);
  for (auto& [partition, pending] : chunk.partitions) {
    // The previous writer's batches may be torn, or only in the page cache.
    appenders.recover_and_sync(partition);
    const std::size_t appended =
        count_appended_batches(destination.paths(partition), pending, chunk.ledger.producer_id);
    for (Batch& batch : std::span(pending.batches).subspan(appended)) {
      appenders.append(partition, batch);
    }
  }
  appenders.sync();
}

}  // namespace bark
