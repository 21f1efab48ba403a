#include "stream/broker_source.hpp"

#include <algorithm>
#include <set>

#include "os/folder.hpp"
#include "topic/name.hpp"

namespace bark {
namespace {

std::optional<PartitionName> broker_partition(const Path& root, const std::string& entry) {
  std::optional<PartitionName> name = PartitionName::of_folder(entry);
  if (!name || name->folder() != entry) return std::nullopt;
  const std::optional<FileStatus> status = status_of(root / entry);
  return status && status->is_folder ? name : std::nullopt;
}

}  // namespace

BrokerSource::BrokerSource(const LogDirectory& directory, ReadLevel level)
    : root_(std::make_shared<BrokerRoot>(directory.path(), directory.reporter())),
      level_(level),
      reporter_(directory.reporter()),
      watch_(reporter_) {}

std::vector<std::string> BrokerSource::topic_names() {
  std::set<std::string> topics;
  for (const std::string& entry : list_folder(root_->path())) {
    const std::optional<PartitionName> name = broker_partition(root_->path(), entry);
    if (name && name->topic != kraft_log_name) topics.insert(name->topic);
  }
  return {topics.begin(), topics.end()};
}

std::vector<PartitionId> BrokerSource::partitions(const std::string& topic) {
  check_name("topic", topic);
  std::vector<PartitionId> ids;
  for (const std::string& entry : list_folder(root_->path())) {
    if (!entry.starts_with(topic)) continue;
    const std::optional<PartitionName> name = broker_partition(root_->path(), entry);
    if (name && name->topic == topic) ids.push_back(name->id);
  }
  std::ranges::sort(ids);
  return ids;
}

BrokerPlace BrokerSource::place(const std::string& topic, PartitionId id) const {
  return {topic, id, BrokerFolder(root_->path() / PartitionName{topic, id}.folder()), root_};
}

std::unique_ptr<PartitionLog> BrokerSource::open(const std::string& topic, PartitionId id) {
  return std::make_unique<BrokerLog>(place(topic, id), level_, &reporter_);
}

void BrokerSource::watch(const PartitionLog& log, std::size_t token) {
  watch_.add(place(log.topic(), log.id()).folder.path(), token);
}

}  // namespace bark
