#include "group/topic_admin.hpp"

#include <cerrno>

#include "append/topic_appenders.hpp"
#include "fs/file.hpp"
#include "group/admin.hpp"
#include "group/offsets/pending.hpp"
#include "journal/orphans.hpp"
#include "topic/lifecycle.hpp"
#include "topic/name.hpp"

namespace bark {
namespace {

using RepairReport = std::function<void(const RepairAction&)>;

void abort_orphans(const Topic& topic, RepairMode mode, const RepairReport& report) {
  for (const PartitionId id : partition_ids(topic.partitions())) {
    const PartitionPaths paths = topic.paths(id);
    for (const auto& [producer_id, start] : orphaned_transactions(paths)) {
      report({.partition = id,
              .file = paths.folder,
              .problem = describe_orphan(producer_id, start),
              .action = "abort it"});
      if (mode == RepairMode::dry_run) continue;
      Batch marker = make_marker(producer_id, epoch_of_transaction(paths, producer_id, start),
                                 Outcome::abort, topic.context().now());
      TopicAppenders appenders(topic);
      appenders.end_transaction(id, marker);
      appenders.sync();
    }
  }
}

void restrict_group_locks(const Topic& topic) try {
  for (const Group& group : Group::all_in(topic.directory())) {
    File::restrict_lock_file(group.folder_for(topic) / "lock");
  }
} catch (const Error& error) {
  if (error.system_code() != EACCES) throw;  // the groups belong to another user
}

}  // namespace

void delete_topic_and_offsets(const LogDirectory& directory, const std::string& name,
                              const std::string& topic_id) {
  // Work that only writes to the topic is finished afterwards, when its part there is dropped.
  finish_pending_work(directory, topic_id, IfRunning::wait, TopicRole::source);
  delete_topic(directory, name);
  forget_topic(directory, topic_id);
}

void repair_topic_and_groups(const LogDirectory& directory, const std::string& name,
                             RepairMode mode, const RepairReport& report) {
  repair_topic(directory, name, mode, report);
  bool gave_up_entry = false;
  const auto tell = [&](const Path& entry) {
    gave_up_entry = true;
    report({.file = entry,
            .problem = "it is unreadable",
            .action = "move it to quarantine/; only a part of its records may be stored"});
  };
  quarantine_damaged_entries(directory, tell, mode == RepairMode::dry_run);
  if (mode == RepairMode::dry_run) {
    // A dry run has not mended the topic, so it may not be readable.
    try {
      return abort_orphans(Topic::open(directory, name), mode, report);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::damaged) throw;
      return;
    }
  }
  const Topic topic = Topic::open(directory, name);
  restrict_group_locks(topic);
  finish_pending_work(directory, topic.id(), IfRunning::skip);
  // An unreadable entry does not say which topics it has left a transaction open in.
  for (const std::string& each : gave_up_entry ? Topic::names_in(directory) : std::vector{name}) {
    abort_orphans(Topic::open(directory, each), mode, report);
  }
}

}  // namespace bark
