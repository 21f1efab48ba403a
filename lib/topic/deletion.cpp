#include "topic/deletion.hpp"

#include "fs/folder.hpp"
#include "maintain/archive.hpp"

namespace bark {
namespace {

std::optional<FileLock> lock_if_present(const Path& lock_file, Duration timeout) {
  if (!exists(lock_file)) return std::nullopt;
  return FileLock::acquire(lock_file, timeout);
}

// A link to a disk that is not mounted would leave the records there.
void check_links_can_be_followed(const Topic& topic) {
  for (PartitionId id = 0; id < topic.partitions(); ++id) {
    const Path folder = topic.place(id).folder;
    const std::optional<Path> target = link_target(folder);
    if (!target || exists(folder)) continue;
    fail(ErrorKind::failure,
         "cannot delete topic {}: {} is a symbolic link to {}, which is missing; mount it, or "
         "remove the link",
         quote(topic.name()), folder, *target);
  }
}

// Tells running writers. If there is no room for that, they find their lock file gone instead.
void mark_head_as_deleted(const PartitionPaths& place) {
  std::optional<File> file = File::open_if_exists(place.head(), Access::update);
  if (!file) return;
  EndCheckpoint head = read_head(*file).value_or(EndCheckpoint{});
  head.deleted = true;
  try {
    write_head(*file, head);
  } catch (const Error& error) {
    if (!error.is_disk_full()) throw;
  }
}

// The target may be a mount point or hold other files, so only a partition's own files go. The link
// goes when they are gone for good, so that a later attempt can still find them.
void remove_linked_partition(const Path& link, const Path& target, Reporter& reporter) {
  remove_tree(metadata_folder(link));
  for (const Offset base : list_segment_bases(link)) remove_path(log_path(link, base));
  sync_folder(link);
  remove_path(link);
  if (target.disk().remove(target) == -ENOTEMPTY) {
    reporter.warn(format("{} stays, since it holds files that were not those of {}", target, link));
  }
}

// The folder leaves by a rename, so that nobody finds a partition with some of its files missing.
void delete_partition(const PartitionPaths& place, const Path& trash,
                      const LogDirectory& directory) {
  const Duration lock_timeout = directory.lock_timeout();
  remove_tree(trash);
  if (!exists(place.folder)) return;
  const std::optional<FileLock> maintain = lock_if_present(place.maintain_lock(), lock_timeout);
  const std::optional<FileLock> append = lock_if_present(place.append_lock(), lock_timeout);
  mark_head_as_deleted(place);
  remove_partition_archive(place, directory.reporter());
  if (const std::optional<Path> target = link_target(place.folder)) {
    return remove_linked_partition(place.folder, *target, directory.reporter());
  }
  try {
    rename_path(place.folder, trash);
  } catch (const Error& error) {
    if (!error.is_disk_full()) throw;
    remove_tree(place.folder);
  }
}

}  // namespace

void remove_topic(const Topic& topic) {
  const LogDirectory& directory = topic.directory();
  const Path folder = directory.topic_folder(topic.name());
  check_links_can_be_followed(topic);
  const Path mark = mark_topic_as_deleted(directory, topic.name(), topic.file());
  sync_folder(folder);
  for (PartitionId id = 0; id < topic.partitions(); ++id) {
    delete_partition(topic.place(id), folder / "trash", directory);
  }
  if (const Path archive = topic.archive_dir(); !archive.empty()) {
    remove_topic_archive(directory.path(), archive_of_topic(archive, topic.id()),
                         directory.reporter());
  }
  sync_folder(directory.path());
  for (const std::string& name : list_folder(folder)) {
    if (name != mark.name()) remove_tree(folder / name);
  }
  sync_folder(folder);  // or a power cut could keep the records, and lose the mark
  remove_tree(folder);
  sync_folder(folder.parent());
}

}  // namespace bark
