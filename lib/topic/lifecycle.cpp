#include "topic/lifecycle.hpp"

#include "codec/crc32c.hpp"
#include "json/schema.hpp"
#include "maintain/archive.hpp"
#include "os/folder.hpp"
#include "os/parallel.hpp"
#include "os/process.hpp"
#include "partition/create.hpp"
#include "partition/state.hpp"

namespace bark {
namespace {

// Only what an unfinished create leaves is removed. Anything more may be somebody's data, such as
// that of a topic whose topic.json was lost.
void clear_unfinished_partition(const PartitionPlace& place) {
  for (const std::string& name : list_folder(place.folder)) {
    const Path entry = place.folder / name;
    const bool is_empty_log =
        entry == log_path(place.folder, Offset{0}) && File(entry, Access::read).end().value == 0;
    if (is_empty_log || entry == metadata_folder(place.folder)) continue;
    fail(Fault::failure,
         "cannot create topic {}: {} is in the way; move it, or if it is this topic's, run 'bark "
         "repair {}'",
         quote(place.topic), place.folder, place.topic);
  }
  remove_tree(place.folder);
}

void create_partitions(const Topic& topic, PartitionId first) {
  for (PartitionId id = first; id < topic.partitions(); ++id) {
    clear_unfinished_partition(topic.place(id));
  }
  for_each_in_parallel(topic.partitions() - first, sync_threads, [&](std::size_t index) {
    create_partition(topic.place(first + static_cast<PartitionId>(index)));
  });
  sync_folder(topic.directory().path());
}

std::optional<FileLock> lock_if_present(const Path& lock_file, Duration timeout) {
  if (!exists(lock_file)) return std::nullopt;
  return FileLock::acquire(lock_file, timeout);
}

void remove_archive(const PartitionPlace& place, Reporter& reporter) {
  const std::optional<std::string> bytes = read_file(place.state());
  const std::optional<PartitionState> state = bytes ? decode_state(*bytes) : std::nullopt;
  if (!state || state->archive.empty()) return;
  if (has_archived_segments(*state) && !exists(state->archive)) {
    reporter.warn(format("cannot reach the archive {}; remove it when it is back", state->archive));
  }
  remove_tree(state->archive);
  const Path topic_archive = state->archive.parent();
  if (list_folder(topic_archive).empty()) remove_path(topic_archive);
}

// The folder leaves by a rename, so that nobody finds a partition with some of its files missing.
void delete_partition(const PartitionPlace& place, const Path& trash,
                      const LogDirectory& directory) {
  const Duration lock_timeout = directory.lock_timeout();
  remove_tree(trash);
  if (!exists(place.folder)) return;
  const std::optional<FileLock> maintain = lock_if_present(place.maintain_lock(), lock_timeout);
  const std::optional<FileLock> append = lock_if_present(place.append_lock(), lock_timeout);
  if (std::optional<File> file = File::open_if_exists(place.head(), Access::update)) {
    Head head = read_head(*file).value_or(Head{});
    head.deleted = true;
    write_head(*file, head);
  }
  remove_archive(place, directory.reporter());
  rename_path(place.folder, trash);
}

void finish_deleting(const Topic& topic) {
  const LogDirectory& directory = topic.directory();
  const Path folder = directory.topic_folder(topic.name());
  sync_folder(folder);  // the mark, in case its writer died
  for (PartitionId id = 0; id < topic.partitions(); ++id) {
    delete_partition(topic.place(id), folder / "trash", directory);
  }
  if (const Path archive = topic.settings().archive_dir(); !archive.empty()) {
    remove_tree(archive_of_topic(archive, topic.id()));
  }
  sync_folder(directory.path());
  for (const std::string& name : list_folder(folder)) {
    if (name != "topic.json") remove_tree(folder / name);
  }
  sync_folder(folder);  // or a power cut could keep the records, and lose the mark
  remove_tree(folder);
  sync_folder(folder.parent());
}

}  // namespace

Topic create_topic(const LogDirectory& directory, std::string_view name, const NewTopic& wanted,
                   IfExists if_exists) {
  const Path folder = directory.topic_folder(name);
  wanted.settings.check();
  if (wanted.schema) static_cast<void>(Schema::compile(*wanted.schema));
  const FileLock lock = directory.lock_topics();
  if (std::optional<TopicFile> old = load_topic_file(directory, name)) {
    Topic existing(directory, std::string(name), std::move(*old));
    if (existing.file().deleted) {
      finish_deleting(existing);
    } else if (if_exists == IfExists::open) {
      return existing;
    } else {
      fail(Fault::conflict, "topic {} already exists in {}; --if-not-exists accepts that",
           quote(name), directory.path());
    }
  }
  TopicFile file{.id = random_id(), .partitions = wanted.partitions, .settings = wanted.settings};
  const Topic draft(directory, std::string(name), file);
  if (const Path archive = file.settings.archive_dir(); !archive.empty())
    make_archive(archive, file.id);
  make_folders_durably(folder.parent());
  make_folders_durably(folder);
  create_partitions(draft, 0);
  if (wanted.schema) add_schema_version(draft, file, *wanted.schema);
  save_topic_file(directory, name, file);
  return {directory, std::string(name), std::move(file)};
}

Topic change_topic(const LogDirectory& directory, std::string_view name,
                   const std::function<void(const Topic&, TopicFile&)>& edit) {
  directory.check_writable();
  static_cast<void>(Topic::open(directory, name));  // a typing mistake must not make a directory
  const FileLock lock = directory.lock_topics();
  const Topic before = Topic::open(directory, name);
  TopicFile file = before.file();
  edit(before, file);
  file.settings.check();
  Topic after(directory, before.name(), std::move(file));
  if (after.partitions() > before.partitions()) create_partitions(after, before.partitions());
  save_topic_file(directory, name, after.file());
  return after;
}

void add_schema_version(const Topic& topic, TopicFile& file, std::string_view schema) {
  file.schemas.push_back(crc32c(schema));
  const Path path = topic.schema_path(static_cast<int>(file.schemas.size()));
  make_folders_durably(path.parent());
  replace_file(path, schema);
}

void delete_topic(const LogDirectory& directory, std::string_view name) {
  directory.check_writable();
  const auto load = [&] {
    if (std::optional<TopicFile> file = load_topic_file(directory, name)) return std::move(*file);
    throw no_such_topic(name, directory.path().native(), Topic::names_in(directory));
  };
  load();  // a typing mistake must not make a directory
  const FileLock lock = directory.lock_topics();
  TopicFile file = load();
  if (!std::exchange(file.deleted, true)) save_topic_file(directory, name, file);
  try {
    finish_deleting({directory, std::string(name), std::move(file)});
  } catch (const Error& error) {
    if (error.fault() != Fault::busy) throw;
    fail(Fault::busy, "topic {} is deleted, but its files stay until it is deleted again: {}",
         quote(name), error.what());
  }
}

}  // namespace bark
