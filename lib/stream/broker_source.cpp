#include "stream/broker_source.hpp"

#include "fs/folder.hpp"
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
    : DirectorySource(directory, level), root_(std::make_shared<BrokerRoot>(directory.path())) {}

// Listing the root for each topic would take quadratic time, so a listing is kept until the root is
// modified. Two changes close together may leave the same mtime, so a recent one is not trusted.
const BrokerSource::Listing& BrokerSource::listing() {
  constexpr std::int64_t file_time_step_ms = 100;
  const std::optional<FileStatus> status = status_of(root_->path());
  if (status && listed_at_ == status->modified) return listing_;
  listed_at_.reset();
  const bool is_recent = !status || context().now() - status->modified < file_time_step_ms;
  listing_.clear();
  for (const std::string& entry : list_folder(root_->path())) {
    const std::optional<PartitionName> name = broker_partition(root_->path(), entry);
    if (name) listing_[name->topic].insert(name->id);
  }
  if (!is_recent) listed_at_ = status->modified;
  return listing_;
}

std::vector<std::string> BrokerSource::topic_names() {
  std::vector<std::string> topics;
  for (const auto& [topic, ids] : listing()) {
    if (topic != kraft_log_name) topics.push_back(topic);
  }
  return topics;
}

std::vector<PartitionId> BrokerSource::partitions(const std::string& topic) {
  check_name("topic", topic);
  const Listing& all = listing();
  const auto found = all.find(topic);
  if (found == all.end()) return {};
  return {found->second.begin(), found->second.end()};
}

BrokerPartitionPaths BrokerSource::paths(const std::string& topic, PartitionId id) const {
  return {topic, id, BrokerFolder(root_->path() / PartitionName{topic, id}.folder()), root_};
}

std::unique_ptr<PartitionLog> BrokerSource::open(const std::string& topic, PartitionId id) {
  return std::make_unique<BrokerLog>(paths(topic, id), level(), &context().reporter);
}

}  // namespace bark
