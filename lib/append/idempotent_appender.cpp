#include "append/idempotent_appender.hpp"

#include "fs/folder.hpp"

namespace bark {

IdempotentAppender::IdempotentAppender(TopicAppenders& appenders, PartitionId partition)
    : appenders_(appenders), paths_(appenders.topic().paths(partition)) {
  if (!exists(paths_.producers())) {
    const FileLock maintain = lock_partition(paths_, paths_.maintain_lock());
    LockedLogEnd(paths_, lock_partition(paths_, paths_.append_lock())).enable_transactions();
    if (!exists(paths_.producers())) table_.save(paths_);
  }
  appenders_.recover_and_sync(partition);
  table_ = ProducerTable::load(paths_);
  catch_up();
}

// Maintenance saves the snapshot before it removes batches. So if the snapshot is not ahead after
// the log has been read, no batch was missed.
void IdempotentAppender::catch_up() {
  while (true) {
    const Offset from = table_.end();
    StoredLog log(paths_, ReadLevel::written, ReadUpTo::log_end);
    table_.catch_up(log, log.bounds().end);
    ProducerTable snapshot = ProducerTable::load(paths_);
    if (snapshot.end() <= from) return;
    table_ = std::move(snapshot);
  }
}

SequenceCheck IdempotentAppender::append(Batch& batch) {
  SequenceCheck check;
  const auto is_next = [&](Offset end) {
    if (end != table_.end()) catch_up();
    check = table_.check(batch.view());
    return check.result == SequenceCheck::Result::next;
  };
  if (appenders_.append_if(paths_.id, batch, is_next)) {
    table_.add(batch.view(), paths_.context().now());
    check.offset = batch.view().base_offset();
  } else if (check.result == SequenceCheck::Result::duplicate) {
    appenders_.recover_and_sync(paths_.id);  // another process may have written the original
  }
  return check;
}

}  // namespace bark
