#include "group/topic_admin.hpp"

#include <cerrno>

#include "fs/file.hpp"
#include "group/admin.hpp"
#include "group/offsets/pending.hpp"
#include "topic/lifecycle.hpp"

namespace bark {

void delete_topic_and_offsets(const LogDirectory& directory, const std::string& name,
                              const std::string& topic_id) {
  finish_chunks_from(directory, topic_id);
  delete_topic(directory, name);
  forget_topic(directory, topic_id);
}

void repair_topic_and_groups(const LogDirectory& directory, const std::string& name,
                             RepairMode mode,
                             const std::function<void(const RepairAction&)>& report) {
  repair_topic(directory, name, mode, report);
  if (mode == RepairMode::dry_run) return;
  const Topic topic = Topic::open(directory, name);
  try {
    for (const Group& group : Group::all_in(directory)) {
      File::restrict_lock_file(group.folder_for(topic) / "lock");
    }
  } catch (const Error& error) {
    if (error.system_code() != EACCES) throw;  // the groups belong to another user
  }
}

}  // namespace bark
