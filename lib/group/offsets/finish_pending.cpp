#include "group/offsets/finish_pending.hpp"

#include <algorithm>
#include <cerrno>

#include "append/topic_appenders.hpp"
#include "base/units.hpp"
#include "fs/folder.hpp"
#include "group/offsets/pending.hpp"
#include "partition/stored_log.hpp"

namespace bark {
namespace {

// They are appended in order, so this many of the first are there.
std::size_t batches_seen_in(StoredLog& log, const PendingBatches& lane, std::int64_t producer_id) {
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

std::size_t batches_stored(const Topic& topic, PartitionId partition, const PendingBatches& lane,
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

// Gives the chunk once all of it is in its destination.
std::optional<PendingChunk> store_pending(const Group& group, const Path& topic_folder,
                                          PartitionId partition) {
  const PendingFile file(topic_folder, partition);
  if (!exists(file.path())) return std::nullopt;
  const OffsetFile offsets(offsets_path(topic_folder), Access::read);
  const std::optional<Commit> commit = offsets.read(partition);
  std::optional<PendingChunk> chunk =
      file.load(commit ? std::optional(commit->offset) : std::nullopt);
  if (!chunk) return std::nullopt;
  sync_folder(topic_folder);  // its writer may have died before the name was durable
  const std::optional<Topic> destination =
      Topic::find(group.directory(), chunk->ledger.destination);
  if (destination && destination->id() == chunk->ledger.destination_id) {
    append_missing(*destination, *chunk);
    return chunk;
  }
  group.directory().reporter().warn(format(
      "topic {} was deleted while a chunk of partition {} of {} was pending for it; group "
      "{} goes on from its last commit",
      quote(chunk->ledger.destination), partition, quote(offsets.topic()), quote(group.name())));
  remove_path(file.path());
  return std::nullopt;
}

// For a process that is no member of the group.
void own_and_finish(const Group& group, const Path& topic_folder, PartitionId partition) {
  const PendingFile file(topic_folder, partition);
  const Duration timeout = group.directory().lock_timeout();
  std::optional<File> ownership;
  const auto is_ours_or_finished = [&](Duration left) {
    if (!exists(file.path())) return true;
    ownership = lock_partition(topic_folder, partition, std::min(left, Duration(5)));
    return ownership.has_value();
  };
  if (!keep_trying(group.directory().context(), timeout, is_ours_or_finished)) {
    throw Error(ErrorCode::lock_timed_out,
                format("a running pipe has not stored it within {}", format_duration(timeout)) +
                    hint(Hint::lock_timed_out));
  }
  if (!ownership) return;
  if (const std::optional<Topic> source = group.topic_of(topic_folder)) {
    GroupOffsets offsets(group, *source);
    finish_pending(offsets, partition);
  } else if (store_pending(group, topic_folder, partition)) {
    remove_path(file.path());
  }
}

void finish_as_outsider(const Group& group, const Path& topic_folder, PartitionId partition) {
  try {
    own_and_finish(group, topic_folder, partition);
  } catch (const Error& error) {
    throw Error(error.cause(),
                format("cannot finish the chunk that a pipe of group {} has pending: ",
                       quote(group.name())) +
                    error.message());
  }
}

// In a shared log, another user's group may be closed to us.
template <class Visit>
void for_each_readable_group(const LogDirectory& directory, const Visit& visit) {
  for (const Group& group : Group::all_in(directory)) {
    try {
      visit(group);
    } catch (const Error& error) {
      if (error.system_code() != EACCES) throw;
      directory.reporter().warn(
          format("cannot look for pending chunks of group {}: ", quote(group.name())) +
          error.message());
    }
  }
}

}  // namespace

void finish_pending(GroupOffsets& offsets, PartitionId partition) {
  const std::optional<PendingChunk> chunk =
      store_pending(offsets.group(), offsets.folder(), partition);
  if (!chunk) return;
  offsets.commit({{partition, chunk->end}});
  PendingFile(offsets.folder(), partition).retire(*chunk);
}

void finish_chunks_in(const Group& group, const Path& topic_folder) {
  for (const PartitionId id : pending_partitions(topic_folder)) {
    finish_as_outsider(group, topic_folder, id);
  }
}

void finish_chunks_from(const LogDirectory& directory, std::string_view source_id) {
  for_each_readable_group(
      directory, [&](const Group& group) { finish_chunks_in(group, group.folder() / source_id); });
}

void finish_chunks_into(const LogDirectory& directory, std::string_view destination_id) {
  for_each_readable_group(directory, [&](const Group& group) {
    for (const Path& folder : group.topic_folders()) {
      for (const PartitionId id : pending_partitions(folder)) {
        if (PendingFile(folder, id).destination_id() != destination_id) continue;
        finish_as_outsider(group, folder, id);
      }
    }
  });
}

}  // namespace bark
