#include "stream/topic_changes.hpp"

#include <algorithm>
#include <utility>

#include "fs/folder.hpp"
#include "topic/name.hpp"
#include "topic/topic.hpp"

namespace bark {
namespace {

constexpr Duration scan_interval_per_topic{20};
// Two changes this close together may leave the same mtime.
constexpr Duration coarsest_file_time{2000};

}  // namespace

bool TopicChanges::poll() {
  const std::optional<FileStatus> status = status_of(directory_.path());
  const auto modified = status ? std::optional(status->modified) : std::nullopt;
  const bool was_modified = std::exchange(modified_, modified) != modified;
  const auto was_published = [&](const auto& entry) {
    return published_shape(entry.first) != entry.second;
  };
  if (!was_modified && Clock::now() < next_scan_ &&
      std::ranges::none_of(unpublished_, was_published)) {
    return false;
  }
  Shapes shapes = scan();
  const Duration interval = scan_interval_per_topic * std::ssize(shapes);
  next_scan_ = Clock::now() + (was_modified ? std::min(interval, coarsest_file_time) : interval);
  const bool has_changed = shapes_ != shapes;
  shapes_ = std::move(shapes);
  return has_changed;
}

TopicChanges::Shapes TopicChanges::scan() {
  Shapes shapes;
  for (const std::string& entry : list_folder(directory_.path())) {
    if (const std::optional<PartitionName> name = PartitionName::of_folder(entry)) {
      Shape& shape = shapes[name->topic];
      shape.id += entry;  // a broker may hold any of a topic's partitions
      shape.partitions = std::max(shape.partitions, std::int64_t{name->id} + 1);
    }
  }
  unpublished_.clear();
  if (directory_.kind() == DirectoryKind::foreign) return shapes;
  for (auto& [topic, shape] : shapes) {
    const std::int64_t folders = shape.partitions;
    shape = published_shape(topic);
    if (shape.partitions < folders) unpublished_[topic] = shape;
  }
  return shapes;
}

TopicChanges::Shape TopicChanges::published_shape(const std::string& topic) const {
  try {
    const std::optional<Topic> found = Topic::find(directory_, topic);
    return found ? Shape{found->id(), found->partitions()} : Shape{};
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::damaged) throw;
    return {"damaged"};  // the topic's reader reports the damage
  }
}

}  // namespace bark
