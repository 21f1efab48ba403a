#include "stream/deleted_topics.hpp"

#include "base/quote.hpp"

namespace bark {

bool DeletedTopics::excuse(const std::string& topic) {
  if (selection_.names(topic)) return false;
  if (noted_.insert(topic).second) {
    reporter_.note(format("topic {} was deleted; going on without it", quote(topic)));
  }
  return true;
}

bool was_deleted(PartitionLog& log, const Error& error) {
  if (error.kind() != ErrorKind::not_found) return false;
  try {
    log.refresh();
    return false;
  } catch (const Error& again) {
    if (again.kind() != ErrorKind::not_found) throw;
    return true;
  }
}

}  // namespace bark
