#include "group/offsets/pending.hpp"

#include <algorithm>
#include <cerrno>

#include "append/exactly_once_writer.hpp"
#include "base/units.hpp"
#include "fs/folder.hpp"

namespace bark {
namespace {

// Returns the chunk once all of it is in its destination.
std::optional<PendingChunk> store_pending(const Group& group, const Path& topic_folder,
                                          PartitionId partition) {
  const PendingFile file(topic_folder, partition);
  if (!exists(file.path())) return std::nullopt;
  const OffsetFile offsets(offsets_path(topic_folder), Access::read);
  std::optional<PendingChunk> chunk = file.load(offsets.offset(partition));
  if (!chunk) return std::nullopt;
  sync_folder(topic_folder);  // The writer may have died before the file's name was durable.
  const std::optional<Topic> destination =
      Topic::find(group.directory(), chunk->ledger.destination);
  if (destination && destination->id() == chunk->ledger.destination_id) {
    append_missing_batches(*destination, *chunk);
    return chunk;
  }
  group.directory().reporter().warn(format(
      "topic {} was deleted while a chunk of partition {} of {} was pending for it; group "
      "{} goes on from its last commit",
      quote(chunk->ledger.destination), partition, quote(offsets.topic()), quote(group.name())));
  remove_path(file.path());
  return std::nullopt;
}

void lock_and_finish(const Group& group, const Path& topic_folder, PartitionId partition) try {
  const PendingFile file(topic_folder, partition);
  const Context& context = topic_folder.context();
  std::optional<File> lock;
  const auto is_locked_or_finished = [&](Duration left) {
    if (!exists(file.path())) return true;
    lock = lock_group_partition(topic_folder, partition, std::min(left, Duration(5)));
    return lock.has_value();
  };
  if (!retry_until_timeout(context, context.lock_timeout, is_locked_or_finished)) {
    throw Error(ErrorCode::lock_timed_out, format("a running pipe has not stored it within {}",
                                                  format_duration(context.lock_timeout)) +
                                               hint(Hint::lock_timed_out));
  }
  if (!lock) return;
  if (const std::optional<Topic> source = group.topic_of(topic_folder)) {
    GroupOffsets offsets(group, *source);
    finish_pending(offsets, partition);
  } else if (store_pending(group, topic_folder, partition)) {
    remove_path(file.path());
  }
} catch (const Error& error) {
  // The errno is dropped, so that callers do not take this for a missing or unreadable group.
  throw Error(error.cause(), format("cannot finish the chunk that a pipe of group {} has pending: ",
                                    quote(group.name())) +
                                 error.message());
}

// In a shared log directory, another user's group may be unreadable.
void for_each_readable_group(const LogDirectory& directory,
                             const std::function<void(const Group&)>& visit) {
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
  const auto chunk = store_pending(offsets.group(), offsets.folder(), partition);
  if (!chunk) return;
  offsets.commit({{partition, chunk->end}});
  PendingFile(offsets.folder(), partition).retire(*chunk);
}

void finish_chunks_in(const Group& group, const Path& topic_folder) {
  for (const PartitionId id : pending_partitions(topic_folder)) {
    lock_and_finish(group, topic_folder, id);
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
        const auto state = PendingFile(folder, id).pending_producer();
        if (state && state->destination_id == destination_id) lock_and_finish(group, folder, id);
      }
    }
  });
}

void refuse_if_pending(const Group& group, const Path& topic_folder, PartitionId partition) {
  const PendingFile file(topic_folder, partition);
  if (!exists(file.path())) return;
  throw Error(ErrorKind::failure, format("cannot move group {}: a pipe has left a chunk pending in "
                                         "{}; run that pipe again to finish it",
                                         quote(group.name()), file.path()) +
                                      hint(Hint::chunk_pending, group.name()));
}

std::set<std::int64_t> pending_producers(const LogDirectory& directory) {
  std::set<std::int64_t> ids;
  for (const Group& group : Group::all_in(directory)) {
    for (const Path& folder : group.topic_folders()) {
      for (const PartitionId partition : pending_partitions(folder)) {
        // Assume that the chunk is committed, so that a half-retired file does not count as damage.
        const auto chunk = PendingFile(folder, partition).load(Offset::max());
        if (chunk) ids.insert(chunk->ledger.producer_id);
      }
      // Sync the folder, because retiring a chunk does not sync its rename.
      if (const auto opened = File::open_if_exists(folder, Access::read)) opened->sync();
    }
  }
  return ids;
}

PendingIndex::PendingIndex(const LogDirectory& directory) {
  for (const Group& group : Group::all_in(directory)) {
    for (const Path& folder : group.topic_folders()) {
      for (const auto& [path, destination_id] : files_with_records(folder)) {
        if (destination_id) by_topic_id_[folder.name()].push_back(path);
        (destination_id ? by_topic_id_[*destination_id] : unreadable_).push_back(path);
      }
    }
  }
}

std::vector<Path> PendingIndex::files_for(const std::string& topic_id) const {
  std::vector<Path> files = unreadable_;
  if (const auto found = by_topic_id_.find(topic_id); found != by_topic_id_.end()) {
    files.insert(files.end(), found->second.begin(), found->second.end());
  }
  return files;
}

}  // namespace bark
