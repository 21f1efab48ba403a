#include "group/offsets/group_offsets.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/random.hpp"
#include "base/time.hpp"
#include "base/units.hpp"
#include "base/wire.hpp"
#include "fs/folder.hpp"
#include "group/offsets/pending.hpp"

namespace bark {
namespace {

// Byte N of the lock file stands for owning partition N. These follow.
constexpr std::int64_t first_commit_byte = max_partitions;
constexpr std::int64_t growth_byte = 2 * first_commit_byte;
constexpr std::int64_t pid_bytes = sizeof(std::int32_t);

Path locks_path(const Path& topic_folder) { return topic_folder / "lock"; }

// The folder appears whole, so a missing offsets file is always damage.
void create_topic_folder(const Group& group, const Topic& topic) {
  const Path draft = group.folder() / ("~new-" + random_id());
  make_folder(group.folder().parent());
  make_folder(group.folder());
  try {
    make_folder(draft);
    OffsetFile::create(offsets_path(draft), topic.name(), topic.partitions());
    static_cast<void>(File::ensure_lock_file(locks_path(draft)));
    sync_folder(draft);
    rename_path(draft, group.folder_for(topic));
  } catch (const Error&) {
    remove_tree(draft);
    if (!exists(group.folder_for(topic))) throw;  // or else another member was quicker
  }
}

File open_group_locks(const Group& group, const Topic& topic) {
  topic.prepare_to_write();
  if (!exists(group.folder_for(topic))) create_topic_folder(group, topic);
  return File::ensure_lock_file(locks_path(group.folder_for(topic)));
}

// Bytes of the lock file that are held for one commit.
class HeldBytes {
 public:
  HeldBytes(const File& file, const Group& group) : file_(file), group_(group) {}
  HeldBytes(const HeldBytes&) = delete;
  HeldBytes& operator=(const HeldBytes&) = delete;
  ~HeldBytes() {
    try {
      for (const std::int64_t byte : bytes_) {
        static_cast<void>(file_.lock_byte(byte, LockAction::release));
      }
    } catch (const Error&) {
      return;  // closing the file frees them
    }
  }

  void take(std::int64_t byte) {
    const Duration timeout = group_.directory().lock_timeout();
    const auto attempt = [&](Duration time) {
      return file_.lock_byte(byte, LockAction::exclusive, time);
    };
    if (!keep_trying(file_.path().context(), timeout, attempt)) {
      throw Error(ErrorCode::lock_timed_out,
                  format("cannot commit for group {} within {}: another process is stuck in a "
                         "commit, holding {}",
                         quote(group_.name()), format_duration(timeout), file_.path()) +
                      hint(Hint::lock_timed_out));
    }
    bytes_.push_back(byte);
  }

 private:
  const File& file_;
  const Group& group_;
  std::vector<std::int64_t> bytes_;
};

}  // namespace

GroupOffsets::GroupOffsets(Group group, Topic topic)
    : group_(std::move(group)),
      topic_(std::move(topic)),
      folder_(group_.folder_for(topic_)),
      locks_(open_group_locks(group_, topic_)) {}

void GroupOffsets::refresh() {
  if (topic_.refresh()) topic_.prepare_to_write();
  check_not_deleted();
}

OffsetFile GroupOffsets::file() const {
  check_not_deleted();
  return {offsets_path(folder_), Access::read};
}

std::optional<Offset> GroupOffsets::committed(PartitionId partition) const {
  const std::optional<Commit> commit = file().read(partition);
  return commit ? std::optional(commit->offset) : std::nullopt;
}

void GroupOffsets::commit(PartitionOffsets offsets, Move move) {
  if (offsets.empty()) return;
  HeldBytes held(locks_, group_);
  for (const auto& [id, offset] : offsets) held.take(first_commit_byte + id);
  check_not_deleted();
  if (move == Move::anywhere) {
    OffsetFile::mend_header(offsets_path(folder_), topic_.name(), topic_.partitions());
    sync_folder(folder_);
  }
  prepare_first_commit();
  OffsetFile stored = open_with_room_for(offsets.rbegin()->first);
  if (move == Move::first) {
    std::erase_if(offsets, [&](const auto& entry) { return stored.read(entry.first).has_value(); });
  } else if (move == Move::forward) {
    for (auto& [id, offset] : offsets) {
      if (const std::optional<Commit> old = stored.read(id)) offset = std::max(offset, old->offset);
    }
  }
  if (!offsets.empty()) stored.write(offsets, wall_time());
}

// Whoever made these folders may have died before it could sync them.
void GroupOffsets::prepare_first_commit() {
  if (prepared_) return;
  sync_folder(group_.directory().metadata_folder());
  sync_folder(group_.folder().parent());
  sync_folder(group_.folder());
  prepared_ = true;
}

OffsetFile GroupOffsets::open_with_room_for(PartitionId partition) {
  OffsetFile stored(offsets_path(folder_), Access::update);
  // The first commit also records which partitions the topic has at that time.
  const PartitionId wanted = std::max(topic_.partitions(), partition + 1);
  if (wanted <= stored.partitions()) return stored;
  if (partition < stored.partitions() && stored.has_any_offset()) return stored;
  HeldBytes held(locks_, group_);
  held.take(growth_byte);
  stored = OffsetFile(offsets_path(folder_), Access::update);
  stored.grow(wanted, wall_time());
  return stored;
}

bool GroupOffsets::try_own(PartitionId partition, Duration patience) {
  if (!locks_.lock_byte(partition, LockAction::exclusive, patience)) return false;
  check_not_deleted();
  WireWriter pid;
  pid(std::int32_t{getpid()});
  try {
    locks_.write_at({partition * pid_bytes}, pid.bytes());
  } catch (const Error& error) {
    if (!error.is_disk_full()) throw;
  }
  return true;
}

void GroupOffsets::disown(PartitionId partition) {
  static_cast<void>(locks_.lock_byte(partition, LockAction::release));
}

bool GroupOffsets::is_owned_by_another(PartitionId partition) const {
  return locks_.byte_is_locked(partition);
}

// The locks of a file that has lost its name keep nobody out.
void GroupOffsets::check_not_deleted() const {
  const std::optional<FileStatus> named = status_of(locks_.path());
  if (named && named->id == locks_.status().id) return;
  if (const PartitionPaths place = topic_.place(0); !place.topic_exists()) throw place.deleted();
  fail(ErrorCode::unknown_group, "group {} was deleted from {} while in use", quote(group_.name()),
       group_.directory().path());
}

Path offsets_path(const Path& topic_folder) { return topic_folder / "offsets"; }

std::map<PartitionId, int> partition_owners(const Path& topic_folder, PartitionId partitions) {
  const std::optional<File> locks = File::open_if_readable(locks_path(topic_folder));
  std::map<PartitionId, int> owners;
  for (PartitionId id = 0; locks && id < partitions; ++id) {
    if (!locks->byte_is_locked(id)) continue;
    const std::string bytes = locks->read_at({id * pid_bytes}, pid_bytes);
    std::int32_t pid = 0;
    WireReader{bytes}(pid);
    if (pid > 0) owners[id] = pid;
  }
  return owners;
}

std::optional<File> lock_partition(const Path& topic_folder, PartitionId partition,
                                   Duration patience) {
  File locks = File::ensure_lock_file(locks_path(topic_folder));
  if (!locks.lock_byte(partition, LockAction::exclusive, patience)) return std::nullopt;
  return locks;
}

void discard_replaced_topics(const Group& group) {
  for (const Path& folder : group.topic_folders()) {
    try {
      if (group.topic_of(folder) || !pending_partitions(folder).empty()) continue;
      // A topic that is merely missing may be on its way back from a backup.
      const OffsetFile file(offsets_path(folder), Access::read);
      if (Topic::find(group.directory(), file.topic())) discard_group_folder(folder);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::damaged) throw;
    }
  }
}

void discard_group_folder(const Path& folder) {
  const Path above = folder.parent();
  try {
    rename_path(folder, above / ("~old-" + random_id()));
  } catch (const Error& error) {
    if (error.system_code() != ENOENT) throw;
  }
  sync_folder(above);
  for (const std::string& name : list_folder(above)) {
    if (name.starts_with("~old-")) remove_tree(above / name);
  }
}

}  // namespace bark
