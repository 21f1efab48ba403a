#include "append/topic_appenders.hpp"

#include <algorithm>
#include <atomic>
#include <vector>

#include "base/parallel.hpp"
#include "fs/context.hpp"
#include "fs/folder.hpp"
#include "topic/retention_settings.hpp"

namespace bark {
namespace {

// Each thread opens a few more files while it moves a mark.
void on_sync_threads(const std::vector<Appender*>& appenders, void (Appender::*action)()) {
  const auto threads = std::min<std::size_t>(sync_threads, descriptor_limit() / 32 + 1);
  for_each_in_parallel(appenders.size(), threads,
                       [&](std::size_t index) { (appenders[index]->*action)(); });
}

}  // namespace

// Over half of the descriptors stay free, for readers, locks and the syncing threads.
TopicAppenders::TopicAppenders(Topic topic)
    : topic_(std::move(topic)),
      budget_(std::max(topic_.directory().context().budget.descriptors / 2 - 128, 4)) {
  recover_failed_syncs();
}

TopicAppenders::~TopicAppenders() {
  topic_.directory().context().budget.open_segments -= open_.size();
}

// We may never append to such a partition, so trouble with it neither fails us nor holds us up
// long.
void TopicAppenders::recover_failed_syncs() {
  const Path marker = topic_.failed_sync_marker();
  if (!exists(marker)) return;
  const LogDirectory& directory = topic_.directory();
  const Duration patience = std::min(directory.lock_timeout(), Duration(1000));
  try {
    for (PartitionId id = 0; id < topic_.partitions(); ++id) {
      recover_failed_sync(topic_.place(id), patience, directory.reporter());
    }
    remove_path(marker);
  } catch (const Error& error) {
    directory.reporter().warn(
        format("records of {} are still held back after a failed sync: ", quote(topic_.name())) +
        error.message());
  }
}

void TopicAppenders::update(Topic topic) {
  topic_ = std::move(topic);
  for (auto& [partition, each] : appenders_) each.set_options(topic_.append_options());
}

void TopicAppenders::append(PartitionId partition, Batch& batch) {
  static_cast<void>(append_if(partition, batch, [](Offset) { return true; }));
}

bool TopicAppenders::append_if(PartitionId partition, Batch& batch,
                               const std::function<bool(Offset)>& condition) {
  Appender& target = appender(partition);
  if (!target.is_open() && open_.insert(partition).second)
    ++topic_.directory().context().budget.open_segments;
  const std::int64_t rolls = target.rolls();
  const bool is_stored = target.append_if(batch, condition);
  if (is_stored && target.rolls() > rolls) {
    rolled_[partition] = batch.view().base_offset();
    retain(partition);
  }
  // The others may be in use by other threads, so whoever exceeds the budget closes its own.
  if (topic_.directory().context().budget.open_segments > budget_) close_all();
  return is_stored;
}

// A sync that fails here is thrown by the next sync().
void TopicAppenders::close_all() {
  std::vector<Appender*> open;
  open.reserve(open_.size());
  for (const PartitionId partition : open_) open.push_back(&appenders_.at(partition));
  on_sync_threads(open, &Appender::close);
  topic_.directory().context().budget.open_segments -= std::exchange(open_, {}).size();
}

// The batch is stored, so nothing here may pass for its failure.
void TopicAppenders::retain(PartitionId partition) {
  const auto rolled = rolled_.find(partition);
  if (rolled == rolled_.end()) return;
  Reporter& reporter = topic_.directory().reporter();
  try {
    Topic now = topic_;
    // Reload the settings before deleting: retention may have been raised.
    if (!retention_limits_of(now.settings()).is_unlimited() && now.refresh())
      now.prepare_to_write();
    const RetentionLimits limits = retention_limits_of(now.settings());
    if (!limits.is_unlimited()) {
      const auto kept = retention_.try_emplace(partition, topic_.place(partition), reporter).first;
      if (!kept->second.after_roll(rolled->second, limits)) return;
    }
  } catch (const Error& error) {
    if (!std::exchange(warned_of_retention_, true)) {
      reporter.warn("retention was not applied: " + error.message());
    }
  }
  rolled_.erase(rolled);
}

void TopicAppenders::sync() {
  std::vector<Appender*> dirty;
  for (auto& [partition, each] : appenders_) {
    if (each.needs_sync()) dirty.push_back(&each);
  }
  on_sync_threads(dirty, &Appender::sync);
  // Closing costs no sync now, and leaves the budget to whoever appends next.
  if (topic_.directory().context().budget.open_segments > budget_ / 2 &&
      topic_.directory().context().budget.open_segments > open_.size())
    close_all();
  // Where another job was at work at the roll.
  for (const auto& [partition, active] : std::map(rolled_)) retain(partition);
}

Appender& TopicAppenders::appender(PartitionId partition) {
  auto found = appenders_.find(partition);
  if (found == appenders_.end()) {
    found = appenders_
                .try_emplace(partition, topic_.place(partition), topic_.append_options(),
                             topic_.directory().reporter())
                .first;
  }
  return found->second;
}

}  // namespace bark
