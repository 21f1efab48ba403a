#include "jobs/consume/job_locks.hpp"

#include "codec/digest.hpp"

namespace bark {
namespace {

std::int64_t job_lock_byte(const PartitionLog& log) {
  return static_cast<std::int64_t>(crc64(format("{}:{}", log.topic(), log.id())) >> 2U);
}

}  // namespace

bool JobLocks::try_lock(const PartitionLog& log) {
  if (!file_) {
    file_ = File::ensure_lock_file(group_.folder() / "~jobs.lock");
    runner_.hold_open(file_->handle());
  }
  return file_->lock_byte(job_lock_byte(log), LockAction::exclusive);
}

void JobLocks::unlock(const PartitionLog& log) {
  if (file_) static_cast<void>(file_->lock_byte(job_lock_byte(log), LockAction::release));
}

}  // namespace bark
