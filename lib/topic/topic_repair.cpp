#include "topic/topic_repair.hpp"

#include "fs/folder.hpp"
#include "partition/layout.hpp"
#include "topic/reconstruct.hpp"

namespace bark {
namespace {

Topic mend_topic_file(const LogDirectory& directory, std::string_view name, RepairMode mode,
                      const std::function<void(const RepairAction&)>& tell) {
  std::optional<FileLock> lock;
  if (mode == RepairMode::mend && topic_file_is_lost(directory, name)) {
    lock = directory.lock_topics();
  }
  if (!topic_file_is_lost(directory, name)) return Topic::open(directory, name);

  Topic topic = topic_from_remains(directory, name);
  const Path path = topic_file_path(directory, name);
  const std::optional<std::string> text = read_file(path);
  tell({.file = path,
        .problem = why_unusable(path),
        .action = "rebuild it from the partitions; not recovered: its settings, so nothing is "
                  "deleted, archived or mirrored" +
                  hint(Hint::settings_lost) +
                  (text ? " (the old text is kept as topic.json.damaged)" : "")});
  if (!lock) return topic;
  make_folders_durably(path.parent());
  if (text) replace_file(path.with_suffix(".damaged"), *text);
  save_topic_file(directory, name, topic.file());
  return topic;
}

}  // namespace

void repair_topic(const LogDirectory& directory, std::string_view name, RepairMode mode,
                  const std::function<void(const RepairAction&)>& tell) {
  if (mode == RepairMode::mend || directory.kind() == DirectoryKind::foreign) {
    directory.check_writable();
  }
  const Topic topic = mend_topic_file(directory, name, mode, tell);
  if (mode == RepairMode::mend) topic.prepare_to_write();
  const RepairOptions options{.mode = mode,
                              .lock_timeout = directory.lock_timeout(),
                              .archive_dir = topic.archive_dir(),
                              .tell = tell};

  std::optional<Error> unmended;
  const auto attempt = [&](const std::function<void()>& step) {
    try {
      step();
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::damaged) throw;
      if (unmended) directory.reporter().warn(unmended->message());
      unmended = error;
    }
  };
  for (PartitionId id = 0; id < topic.partitions(); ++id) {
    const PartitionPaths place = topic.place(id);
    attempt([&] {
      repair_partition(place, options, directory.reporter());
      if (mode != RepairMode::mend) return;
      // A `chmod -R` or `setfacl -R` for a reader also opens these to that reader.
      File::restrict_lock_file(place.append_lock());
      File::restrict_lock_file(place.maintain_lock());
    });
  }
  if (mode == RepairMode::mend) {
    File::restrict_lock_file(directory.metadata_folder() / "topics.lock");
  }
  if (const int newest = topic.schema_version(); newest > 0) {
    attempt([&] { static_cast<void>(topic.schema_text(newest)); });
  }
  if (unmended) throw Error(*unmended);
}

}  // namespace bark
