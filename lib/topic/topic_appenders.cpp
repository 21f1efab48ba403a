#include "topic/topic_appenders.hpp"

#include "maintain/retention.hpp"
#include "os/parallel.hpp"
#include "os/process.hpp"
#include "topic/retention_settings.hpp"

namespace bark {

// Half of the descriptors stay free: for the syncing threads, a second topic, and a reader.
TopicAppenders::TopicAppenders(Topic topic)
    : topic_(std::move(topic)), most_open_(std::max(descriptor_limit() / 2 - 128, 4)) {}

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
  if (!target.is_open() && ++open_count_ > most_open_) {
    sync();
    for (auto& [id, each] : appenders_) each.close();
    open_count_ = 1;
  }
  const std::int64_t rolls = target.rolls();
  if (!target.append_if(batch, condition)) return false;
  if (target.rolls() > rolls) {
    rolled_[partition] = batch.view().base_offset();
    retain(partition);
  }
  return true;
}

// The batch is stored, so nothing here may pass for its failure.
void TopicAppenders::retain(PartitionId partition) {
  const auto rolled = rolled_.find(partition);
  if (rolled == rolled_.end()) return;
  Reporter& reporter = topic_.directory().reporter();
  try {
    Topic now = topic_;
    // Nothing may go by a limit that has since been raised.
    if (!retention_limits_of(now.settings()).is_unlimited() && now.refresh())
      now.prepare_to_write();
    const RetentionLimits limits = retention_limits_of(now.settings());
    if (!limits.is_unlimited() &&
        !retain_after_roll(topic_.place(partition), rolled->second, limits, reporter)) {
      return;
    }
  } catch (const Error& error) {
    if (!std::exchange(warned_of_retention_, true)) {
      reporter.warn(format("retention was not applied: {}", error.what()));
    }
  }
  rolled_.erase(rolled);
}

void TopicAppenders::sync() {
  std::vector<Appender*> dirty;
  for (auto& [partition, each] : appenders_) {
    if (each.needs_sync()) dirty.push_back(&each);
  }
  // Each thread opens a few more files while it moves a mark.
  const auto threads = std::min<std::size_t>(sync_threads, descriptor_limit() / 32 + 1);
  for_each_in_parallel(dirty.size(), threads, [&](std::size_t index) { dirty[index]->sync(); });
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
